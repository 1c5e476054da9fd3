import os
import subprocess
import sys

import ezdxf
import matplotlib
import pytest

import gridhall
from gridhall.exports.files import exports_of
from tests.support.plans import good_plan

EXPORT = """
import pathlib, sys, gridhall
from gridhall.exports.files import exports_of
for export in exports_of(gridhall.read(sys.argv[1])):
    export(pathlib.Path(sys.argv[2]))
"""


@pytest.mark.slow
def test_another_process_writes_the_same_bytes_and_no_setting_is_left_changed(tmp_path):
    plan, here, there = tmp_path / "plan", tmp_path / "here", tmp_path / "there"
    gridhall.write(good_plan("listed"), plan)
    here.mkdir()
    there.mkdir()
    with matplotlib.rc_context({"axes.facecolor": "black", "svg.fonttype": "path"}):
        for export in exports_of(gridhall.read(plan)):
            export(here)
        assert matplotlib.rcParams["svg.fonttype"] == "path"
    assert not ezdxf.options.write_fixed_meta_data_for_testing
    subprocess.run([sys.executable, "-c", EXPORT, plan, there], check=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    for name in ("drawings/Birch.dxf", "report.html"):
        assert (here / name).read_bytes() == (there / name).read_bytes()
    assert list((here / "previews").glob("*.png"))
