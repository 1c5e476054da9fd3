"""How full a hall may be by its floor, power and service, and the reason where it may not."""

import math
from collections.abc import Sequence
from itertools import takewhile

from gridhall.caches import Same, cached
from gridhall.design.cluster import ClusterDesign
from gridhall.design.fills import Hall, switch_blocks
from gridhall.design.option import Option
from gridhall.design.racks import Unit
from gridhall.engineering.floor_load import floor_load_kpa
from gridhall.engineering.renewal import misfits
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.floor.grid import LaneSize
from gridhall.geometry.floor.packing import may_hold
from gridhall.study.settings import NewHall


def possible_racks(option: Option, hall: Hall) -> list[int]:
    """What the hall's limits allow, fewest first. Its floor may yet prove that some of these do not fit."""
    design = option.cluster
    if not (option.cores or option.top_hall):
        return [design.racks] * (not over_limit(option, hall, design.racks))
    rest = design.racks % design.pod_racks
    ladders = [range(0 if hall.holds_top else design.pod_racks, design.racks + 1, design.pod_racks)]
    ladders += [range(rest, design.racks + 1, design.pod_racks)] * bool(rest)
    within = (takewhile(lambda racks: not over_limit(option, hall, racks), ladder) for ladder in ladders)
    return sorted(racks for ladder in within for racks in ladder)


def too_heavy(option: Option, title: str, floor_kpa: float, units: Sequence[Unit]) -> Unbuildable | None:
    kpa, kind = max(((floor_load_kpa(option.study.catalog, unit), unit.kind) for unit in units), default=(0, ""))
    message = f"{title} bears {floor_kpa:g} kPa (floor_kpa); a {kind} rack needs {kpa:.1f} kPa"
    return Unbuildable("floor-load", message, kpa - floor_kpa) if kpa > floor_kpa + 1e-9 else None


def over_limit(option: Option, hall: Hall, racks: int) -> Unbuildable | None:
    design, pods, blocks = option.cluster, option.cluster.pods_of(racks), list(switch_blocks(option, hall, racks))
    if hall.sizes_m:
        has_room = bool(sizes_that_hold(option, hall, racks))
    else:
        has_room = may_hold(hall.room, design.lane_size, design.pod_shape.rows, pods.get(design.pod, 0))
    if not has_room or (hall.holds_top and not (hall.top or hall.sizes_m)):
        return no_space(option, hall, racks)
    units = [*(unit for pod in pods for unit in pod.distinct_units), *(block.units[0] for block in blocks)]
    if heavy := too_heavy(option, hall.title, hall.floor_kpa, units):
        return heavy
    if unserved := _unserved(design, hall, units) or (_unfit_for_the_future(option, hall) if racks else None):
        return unserved
    it_kw = sum(pod.it_kw * count for pod, count in pods.items()) + sum(block.part.load.it_kw for block in blocks)
    if it_kw > hall.spare_it_kw + 1e-6:
        message = (
            f"{hall.title} has room for {hall.spare_it_kw / 1000:.2f} MW of IT (max_it_mw); "
            f"{pods_text(option, racks)} with switches would draw {it_kw / 1000:.2f} MW"
        )
        return Unbuildable("hall-power", message, it_kw - hall.spare_it_kw)
    return None


def _unserved(design: ClusterDesign, hall: Hall, units: Sequence[Unit]) -> Unbuildable | None:
    kw, kind = max(((unit.rated_kw, unit.kind) for unit in units), default=(0, ""))
    if hall.max_rack_kw is not None and kw > hall.max_rack_kw + 1e-6:
        message = (
            f"{hall.title} takes racks of up to {hall.max_rack_kw:g} kW (max_rack_kw); a {kind} rack draws {kw:.0f} kW"
        )
        return Unbuildable("rack-density", message, kw - hall.max_rack_kw, "kW")
    for key in ("cooling", "redundancy"):
        if (offered := getattr(hall, key)) not in (None, getattr(design, key)):
            message = (
                f"{hall.title} offers only {offered} {key}, and choices.{key} has no such design for {design.rack}"
            )
            return Unbuildable("hall-service", message, 1e9)  # any other reason is of a design that it does offer
    return None


def _unfit_for_the_future(option: Option, hall: Hall) -> Unbuildable | None:
    study, design = option.study, option.cluster
    if not (future := study.hall.future_rack):
        return None
    reasons = "; ".join(misfits(study, future, design.rack, design.cooling, hall.floor_kpa, hall.max_rack_kw).values())
    return Unbuildable("future-rack", f"{hall.title} does not suit hall.future_rack: {reasons}") if reasons else None


def sizes_that_hold(option: Option, hall: Hall, racks: int) -> list[tuple[float, float]]:
    """Those of a new hall that have bays for the pods and switches, with some to spare. No grid is laid."""
    design, size, study = option.cluster, option.cluster.lane_size, option.study
    bays = ceil_div(racks, design.pod_racks)
    for block in switch_blocks(option, hall, racks):
        bays += math.ceil(block.shape.racks * block.shape.width_mm / 2 / size.cell_mm / size.pod_cells)
    bays += int(bays * study.catalog.block_rules[STANDARD].spare_floor_share)
    return [size_m for size_m, most in _bays_by_size(size, Same(study.hall), hall.sizes_m).items() if bays <= most]


@cached(256)
def _bays_by_size(
    size: LaneSize, given: Same[NewHall], sizes_m: tuple[tuple[float, float], ...]
) -> dict[tuple[float, float], int]:
    return {size_m: size.bays(size_m, given.value.spacing_m(size_m[1])) for size_m in sizes_m}


def pods_text(option: Option, racks: int) -> str:
    pods = sum(option.cluster.pods_of(racks).values())
    return "1 pod" if pods == 1 else f"{pods} pods"


def no_space(option: Option, hall: Hall, racks: int) -> Unbuildable:
    design = option.cluster
    length_m = max(map(sum, design.pod_shape.rows)) / 1000
    switch_racks = sum(len(block.units) for block in switch_blocks(option, hall, racks))
    rows = "" if hall.room.rows_deg is None else f", in rows at {hall.room.rows_deg:g} degrees (rows_deg)"
    return Unbuildable(
        "floor-space",
        f"{hall.title} ({hall.room.outline.area:,.0f} m2) has no floor space for {pods_text(option, racks)} of "
        f"{length_m:.1f} by {design.lane_size.body_m:.1f} m and {switch_racks} switch racks, with their aisles{rows}",
    )
