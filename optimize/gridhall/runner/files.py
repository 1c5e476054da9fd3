"""A plan to its folder, and back."""

import warnings
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from gridhall.caches import caching
from gridhall.exports.files import exports_of
from gridhall.plan.folder import read_folder, write_folder
from gridhall.plan.result import Plan


@caching()
def write(plan: Plan, folder: str | PathLike[str], *, warn: Callable[[str], object] = warnings.warn) -> bool:
    """Writes the plan folder. False, with nothing written, where a result without a plan would replace one."""
    return write_folder(plan, Path(folder), exports_of(plan), warn)


def read(folder: str | PathLike[str]) -> Plan:
    """The plan in a folder, as its files now stand."""
    return read_folder(Path(folder))
