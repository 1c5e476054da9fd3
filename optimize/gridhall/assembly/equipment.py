"""equipment.csv: every machine outside the racks, at its place on the site."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from gridhall.assembly.site import BuiltBlock, BuiltSite
from gridhall.design.machines import battery_containers, contents
from gridhall.design.site_brief import substation
from gridhall.engineering.power.tables import GroupSpec
from gridhall.geometry.site.annex import dealt
from gridhall.geometry.site.machines import Spot
from gridhall.geometry.site.plots import Plot
from gridhall.geometry.site.yards import yard_spots
from gridhall.plan.columns import COLUMNS
from gridhall.study.months import month_text

Row = dict[str, Any]
SUFFIXES = {"transformer": "TX", "generator": "GEN", "switchboard": "SWB", "ups": "UPS", "rectifier": "RECT"}
SUFFIXES |= {"battery": "BAT", "board": "BRD"}


def equipment_table(site: BuiltSite, groups: Sequence[Sequence[GroupSpec]], power: pd.DataFrame) -> pd.DataFrame:
    """`groups` are by cluster."""
    rows = list(_substation(site, power))
    for cluster, its_groups in zip(site.clusters, groups, strict=True):
        rows += _yards(cluster)
        for block in cluster.blocks:
            own = [group for group in its_groups if group.hall == block.place.name]
            rows += _block(cluster, block, own, power[power["hall"] == block.place.name])
    table = pd.DataFrame(rows).assign(site=site.decisions.option.site.name)
    return table[list(COLUMNS["equipment"])].round({"x_m": 4, "y_m": 4, "rotation_deg": 6})


def _row(plot: Plot, spot: Spot, name: str, live: str, serves: str = "", from_m: float = 0) -> Row:
    place = dict(zip(("x_m", "y_m", "rotation_deg"), plot.frame(from_m + spot.x_m, spot.y_m), strict=True))
    return spot.machine._asdict() | place | {"name": name, "serves": serves, "stands": spot.stands, "live": live}


def _block(site: BuiltSite, built: BuiltBlock, groups: Sequence[GroupSpec], power: pd.DataFrame) -> Iterator[Row]:
    """Its bays are dealt to the blocks of power.csv in the order of that table."""
    housing, design, hall = built.housing, site.decisions.option.cluster.power, built.place.name
    needs = contents(design, [design.sized(group.rows) for group in groups], housing.plant)
    each = zip(built.stands, dealt(needs, [len(block.contents.bays) for block, _ in built.stands]), strict=True)
    stands = [(replace(block, contents=own), plot) for (block, plot), own in each]
    live = dict(zip(power["element"], power["live"], strict=True))
    stems = [name.removesuffix("-TX") for name in power.loc[power["kind"] == "transformer", "element"]]
    stems.sort(key=lambda stem: f"{stem}-BRD" not in live)  # house blocks come last
    verge_m, bays = housing.block.rules.verge_m, ((plot, one) for block, plot in stands for one in block.bay_spots())
    for stem, (plot, spots) in zip(stems, bays, strict=True):
        for spot in spots:
            name = f"{stem}-{SUFFIXES[spot.machine.kind]}"
            yield _row(plot, spot, name, live[name], hall, verge_m)
    first, final = built.live, max(one.live for one in site.bought if one.place.name == hall)
    early = dict[str, int]()
    if housing.standing:
        had = housing.standing.block.contents
        early = {machine.name: count for machine, count in had.gallery + had.roof}
    numbers: dict[str, int] = defaultdict(int)
    for plot, spot in ((plot, spot) for block, plot in stands for spot in block.cooling_spots()):
        numbers[kind := spot.machine.name] += 1
        month = month_text(first if numbers[kind] <= early.get(kind, 0) else final)
        yield _row(plot, spot, f"{hall}-{kind}-{numbers[kind]}", month, hall, verge_m)


def _substation(site: BuiltSite, power: pd.DataFrame) -> Iterator[Row]:
    option, plot = site.decisions.option, site.works.net.layout.substation
    assert plot, "a layout without a substation is refused"
    months = dict(zip(power["element"], power["live"], strict=True))
    for number, spot in substation(option).spots(
        int((power["kind"] == "main-transformer").sum()), plot.envelope.length_m
    ):
        live = months.get(f"MT{number}") or month_text(site.opened)
        name = {"main-transformer": f"MT{number}", "mv-switchgear": f"MV{number}", "hv-bay": f"MT{number}-HV"}
        yield _row(plot, spot, name[spot.machine.kind] if number > 0 else f"LINE{1 - number}-HV", live)


def _yards(site: BuiltSite) -> Iterator[Row]:
    works, option = site.works, site.decisions.option
    containers = battery_containers(option.study.catalog, option.mixes[site.decisions.mix])
    for use, pads in site.yards.items():
        for number, pad in enumerate(pads):
            plant, plot = works.pad_plants[use], works.net.layout.pads[pad]
            machine, count = (plant.machine, site.gas_engines) if use == "gas" else containers
            first = number * plant.per_pad
            for at, spot in enumerate(yard_spots(machine, min(plant.per_pad, count - first), plot.envelope), first + 1):
                if use == "gas":
                    live = site.campus.month_of(lambda stage, n=at: stage.plant_steps["gas"] >= max(1, n - 1))  # type: ignore[misc]
                    yield _row(plot, spot, f"GAS{at}", month_text(live))
                else:
                    yield _row(plot, spot, f"{option.site_data.cluster_prefix}BESS-{at}", month_text(site.opened))
