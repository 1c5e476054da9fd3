"""The sizing rule against NVIDIA's SuperPOD reference architectures."""

import pytest

from gridhall.engineering.fabric.cables import cable_stock
from gridhall.engineering.fabric.shapes import fabric_shapes
from gridhall.engineering.fabric.wiring import WiredPod, wire
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import load_catalog

CATALOG = load_catalog()


def wired(rack_name, switch_name, gpus, planes=1, ratio=1.0):
    rack = CATALOG.racks[rack_name]
    racks = [f"R{number}" for number in range(ceil_div(gpus, rack.gpus))]
    shape = fabric_shapes(rack, CATALOG.switches[switch_name], len(racks), planes, ratio)[0]
    size = shape.pod.racks
    members = (tuple(racks[first : first + size]) for first in range(0, len(racks), size))
    pods = [WiredPod(f"P{own[0]}", own, shape.pod.trimmed(len(own))) for own in members]
    cores = shape.cores(shape.groups(sum(pod.fabric.leaves for pod in pods)))
    by_tier = wire(shape, {"H": pods}, cores).groupby("tier", sort=False)
    return list(by_tier.to_device.nunique()), list(by_tier.links.sum())


@pytest.mark.parametrize(
    ("gpus", "switches", "links"),
    [  # DGX H100, RA-11333-001 V11, tables 3 and 4, with the node that gives way to UFM put back
        (256, [8, 4], [256, 256]),
        (512, [16, 8], [512, 512]),
        (768, [24, 16], [768, 768]),
        (1024, [32, 16], [1024, 1024]),
        (2048, [64, 32], [2048, 2048]),
        (4096, [128, 128, 64], [4096] * 3),
        (8192, [256, 256, 128], [8192] * 3),
        (16384, [512, 512, 256], [16384] * 3),
    ],
)
@pytest.mark.parametrize("rack", ["dgx-h100-x4", "dgx-h100-x2", "dgx-b200-x2"])
def test_h100_and_b200_tables(rack, gpus, switches, links):
    assert wired(rack, "qm9700", gpus) == (switches, links)


@pytest.mark.parametrize(
    ("gpus", "switches"), [(576, [8, 4]), (1152, [16, 8]), (2304, [32, 18]), (4608, [64, 36]), (10368, [144, 72])]
)
def test_b300_table(gpus, switches):
    assert wired("dgx-b300-x4", "q3400", gpus) == (switches, [gpus, gpus])


@pytest.mark.parametrize(("units", "spines"), [(1, 4), (2, 8), (4, 18), (8, 36), (16, 72)])
def test_gb300_table(units, spines):
    assert wired("gb300-nvl72", "q3400", 576 * units)[0] == [8 * units, spines]


@pytest.mark.parametrize("units", [1, 2, 4, 8, 16])
def test_b300_table_on_two_ethernet_planes(units):
    assert wired("dgx-b300-x4", "sn5600", 512 * units, planes=2)[0] == [16 * units, 8 * units]


@pytest.mark.parametrize(("racks", "leaves", "spines"), [(9, 12, 6), (12, 12, 6), (13, 16, 8)])
def test_a_last_pod_gets_the_leaves_that_its_racks_need_and_uses_each(racks, leaves, spines):
    # A leaf of 72 downlinks serves one of 4 rails in 4 racks, and its 72 uplinks take half of a spine.
    assert wired("gb300-nvl72", "q3400", racks * 72) == ([leaves, spines], [racks * 72, leaves * 72])


def test_oversubscription_thins_the_uplinks():
    # 64 leaves with 72 / 3 = 24 uplinks each are 1,536 links: 11 spines by ports. The rule keeps bundles even,
    # and 3 links from 64 leaves overfill a spine, so it is 2 links to each of 12.
    assert wired("gb300-nvl72", "q3400", 4608, ratio=3) == ([64, 12], [4608, 1536])


def test_the_ceiling_is_a_quarter_of_the_radix_cubed():
    rack, switch = CATALOG.racks["dgx-h100-x4"], CATALOG.switches["qm9700"]
    assert fabric_shapes(rack, switch, 64**3 // 4 // 32, 1, 1.0)
    with pytest.raises(Unbuildable, match=r"end at 65,536 GPUs.*1\.5:1 would fit"):
        fabric_shapes(rack, switch, 64**3 // 4 // 32 + 1, 1, 1.0)


def test_each_length_takes_the_cheapest_medium_that_reaches():
    stock = cable_stock(CATALOG, CATALOG.switches["qm9700"], 400)
    picked = stock.pick([2.5, 6.2, 7.1, 46, 51, 510])
    assert list(stock.length_m[picked]) == [3, 7, 10, 50, 55, 510]
    assert list(stock.medium[picked]) == ["dac-400", "aec-400", "aoc-400", "sr-400", "dr-400", "fr-400"]
    assert list(stock.price_usd([7.1, 31, 2001], limit_m=30)) == [650 + 14 * 10, float("inf"), float("inf")]
