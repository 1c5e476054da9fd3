"""The power tree, the protection schedule and the switching of a finished plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import cast

import pandas as pd

from gridhall.engineering.money.bill import Plant
from gridhall.engineering.power.blocks import shelf_devices, string_devices
from gridhall.engineering.power.buses import Buses, step_months
from gridhall.engineering.power.dealing import Phase
from gridhall.engineering.power.design import PowerDesign
from gridhall.engineering.power.group_rows import add_set
from gridhall.engineering.power.ledger import HV_BUS, Flow, Ledger
from gridhall.engineering.power.plants import HousePlant, UnitPlant
from gridhall.engineering.power.sections import ConsumerRow
from gridhall.engineering.power.substation import MainPlant
from gridhall.engineering.power.switching import switching_table
from gridhall.study.settings import Survive
from gridhall.study.sites import Site

EXISTING = "existing"


@dataclass(frozen=True)
class GroupSpec:
    name: str
    hall: str
    live: str
    rows: Sequence[ConsumerRow]


@dataclass(frozen=True)
class HouseSpec:
    """Steps of house blocks that a hall gets in one month, and the load that they add. A hall may have several."""

    hall: str
    live: str
    steps: int
    kw: float


@dataclass(frozen=True)
class ClusterSpec:
    """All that hangs on the medium-voltage bus for one cluster."""

    design: PowerDesign
    groups: Sequence[GroupSpec]
    house: Plant
    houses: Sequence[HouseSpec]
    battery_mw: float
    battery_mwh: float
    rack_storage_kw: float
    prefix: str = ""  # of the names of what stands in no hall


@dataclass(frozen=True)
class PowerTables:
    power: pd.DataFrame
    protection: pd.DataFrame
    switching: pd.DataFrame
    fed_by: dict[str, str]
    stranded_mw: list[float]  # by cluster: what the UPS could deliver under the scheme, and no rack takes


def power_tables(
    clusters: Sequence[ClusterSpec],
    *,
    site: Site,
    survive: Survive,
    supply: pd.DataFrame,
    racks: pd.DataFrame,
    phases: Sequence[Phase],
    main: Plant,
    gas: Plant,
    most_gas_kw: float = 0,
) -> PowerTables:
    """Each plant is as a design or `gas_plant` gave it. `racks` is racks.csv, but for `fed_by`.

    `most_gas_kw` is the most that gas carries in any period, such as before a late feed.
    """
    ledger, peak_kw = Ledger(clusters[0].design.basis, site.name), phases[-1].peak_kw
    grid_kw = _add_feeds(ledger, supply, survive, peak_kw)
    if months := step_months(phases, [phase.gas_steps for phase in phases]):
        worst_kw = max(peak_kw - grid_kw.worst_kw, most_gas_kw)
        _add_gas(ledger, cast(UnitPlant, gas), months, peak_kw - grid_kw.normal_kw, worst_kw)
    if installed_kw := float(racks.loc[racks["kind"] == "installed", "rated_kw"].sum()):
        flow = Flow(installed_kw, installed_kw)
        ledger.add(EXISTING, "existing", "", None, installed_kw, flow, "the distribution of installed racks")
    added = [_add_cluster(ledger, cluster) for cluster in clusters]
    ledger.basis, fed_by = clusters[0].design.basis, {rack: by for own, _ in added for rack, by in own.items()}
    designs = {spec.hall: cluster.design for cluster in clusters for spec in cluster.houses}
    fed = racks.assign(fed_by=racks["rack"].map(fed_by).fillna(EXISTING))
    buses = Buses(designs, ledger, cast(MainPlant, main), fed, [phase for phase in phases if phase.main_steps])
    buses.write()
    return PowerTables(*ledger.frames(), switching_table(buses, survive), fed_by, [kw / 1000 for _, kw in added])


def _add_cluster(ledger: Ledger, cluster: ClusterSpec) -> tuple[dict[str, str], float]:
    """Returns what feeds each rack, and the stranded kW."""
    ledger.basis = basis = cluster.design.basis
    ledger.place, name = {}, f"{cluster.prefix}BESS"
    if kw := 1000 * cluster.battery_mw:
        size, kwh = f"{cluster.battery_mw:,.2f} MW, {cluster.battery_mwh:,.2f} MWh", 1000 * cluster.battery_mwh
        ledger.add(name, "site-battery", "", basis.rules.medium_volts, kw, Flow(0, kw), size, stored_kwh=kwh)
        ledger.protect(name, string_devices(basis, "site-battery", basis.catalog.battery_strings["site"], kw, kw), name)
    for hall in dict.fromkeys(spec.hall for spec in cluster.houses):
        _add_house(ledger, cast(HousePlant, cluster.house), [spec for spec in cluster.houses if spec.hall == hall])
    added = _add_groups(ledger, cluster.design, cluster.groups)
    computing = sum(rack.kind == "compute" for group in cluster.groups for rack in chain.from_iterable(group.rows))
    if each_kw := cluster.rack_storage_kw:
        kw, size, ledger.place = computing * each_kw, f"{each_kw:,.1f} kW in each of {computing:,} compute racks", {}
        ledger.add(f"{cluster.prefix}RACK-STORAGE", "rack-storage", "", None, kw, Flow(0, kw), size)
    on_busbar = shelf_devices(basis, each_kw) if computing else ()
    for role in dict.fromkeys(device.role for device in on_busbar):
        alike = [one._replace(count=one.count * computing, serves="compute") for one in on_busbar if one.role == role]
        ledger.protect(cluster.prefix + role.upper(), alike, "")
    return added


def _add_feeds(ledger: Ledger, supply: pd.DataFrame, survive: Survive, peak_kw: float) -> Flow:
    """Feeds share the load by capacity. Returns what they carry together, before and after the worst loss."""
    feeds = supply.sort_values("total_mw", kind="stable").groupby("feed", sort=True).last()
    feeds["live"] = supply.groupby("feed")["live"].min()
    names = [f"FEED{number}" for number in range(1, len(feeds) + 1)]
    usable_kw = {name: min(1000 * mw, peak_kw) for name, mw in zip(names, feeds["total_mw"], strict=True)}
    lost_with = dict(zip(names, feeds["substation"] if survive == "substation" else names, strict=True))

    def carried_kw(lost: str | None) -> dict[str, float]:
        left = {name: kw for name, kw in usable_kw.items() if lost_with[name] != lost}
        return {name: kw * peak_kw / max(sum(left.values()), peak_kw, 1e-9) for name, kw in left.items()}

    normal = carried_kw(None)
    after = {name: carried_kw(lost_with[name]) for name in names if survive != "none"}
    for name, (title, feed) in zip(names, feeds.iterrows(), strict=True):
        cause, worst_kw = max(
            [("", normal[name]), *((lost, kw.get(name, 0)) for lost, kw in after.items())], key=lambda case: case[1]
        )
        ledger.place = {"group": feed["substation"], "live": feed["live"]}
        ledger.add(name, "feed", "", None, 1000 * feed["total_mw"], Flow(normal[name], worst_kw, cause), str(title))
    ledger.place = {}
    total_kw = sum(normal.values())
    rating_kw = 1000 * float(feeds["total_mw"].sum())
    ledger.add(HV_BUS, "hv-bus", "|".join(names), None, rating_kw, Flow(total_kw, total_kw), "")
    return Flow(total_kw, min((sum(kw.values()) for kw in after.values()), default=total_kw))


def _pooled(plant: UnitPlant, steps: int, kw: float, names: Sequence[str], index: int) -> Flow:
    """Units share evenly; after a loss, the others of its step do, or all of them where one spare serves all."""
    normal_kw, worst_kw = kw / len(names), kw * plant.unit_kw / (steps * plant.step_kw)
    size = plant.units_per_step if plant.units_per_step > 1 else len(names)
    partner = names[index - index % size + (index + 1) % size]
    return Flow(normal_kw, worst_kw, partner if worst_kw > normal_kw * (1 + 1e-9) else "")


def _add_gas(ledger: Ledger, plant: UnitPlant, months: Sequence[str], normal_kw: float, worst_kw: float) -> None:
    """An engine's rating is what it can be counted on for. At worst the spare is out. `months` has each step's."""
    steps, units = len(months), plant.units(len(months))
    size = f"{plant.installed_kw_per_step:,.0f} kW"
    for number, live in enumerate([months[0], *months], 1):
        ledger.place = {"live": live}
        flow = Flow(max(normal_kw, 0) / units, max(worst_kw, 0) / steps, f"GAS{number % units + 1}" * (worst_kw > 0))
        ledger.add(f"GAS{number}", "gas-engine", "", ledger.basis.rules.medium_volts, plant.unit_kw, flow, size)
    ledger.place = {}


def _add_house(ledger: Ledger, plant: HousePlant, specs: Sequence[HouseSpec]) -> None:
    """One hall's house blocks, which share its load."""
    hall, steps, kw = specs[0].hall, 0, sum(spec.kw for spec in specs)
    months: list[str] = []
    for spec in sorted(specs, key=lambda spec: spec.live):
        steps += spec.steps
        months += [spec.live] * (plant.units(steps) - len(months))
    if not months:
        return
    stem = ledger.new_stem(f"{hall}-HOUSE" if hall else "HOUSE")
    names = [f"{stem}{number}" for number in range(1, len(months) + 1)]
    boards = [f"{name}-SWB" for name in names]
    for index, name in enumerate(names):
        ledger.place = {"hall": hall, "group": stem, "live": months[index]}
        ledger.add_source(name, plant.source, _pooled(plant, steps, kw, boards, index))
    ledger.place["live"] = months[0]
    volts = plant.source.volts
    ledger.add(stem, "house", "|".join(boards), volts, steps * plant.step_kw, Flow(kw, kw), "cooling and house")


def _add_groups(ledger: Ledger, design: PowerDesign, groups: Sequence[GroupSpec]) -> tuple[dict[str, str], float]:
    fed_by: dict[str, str] = {}
    stranded_kw = 0.0
    for group in groups:
        stem = ledger.new_stem(group.name)
        racks = chain.from_iterable(group.rows)
        for number, block_set in enumerate(design.sized(group.rows).sets, 1):
            ledger.place = {"hall": group.hall, "group": f"{stem}-S{number}", "live": group.live}
            busways, spare_kw = add_set(ledger, f"{stem}-S{number}", block_set, racks)
            fed_by |= busways
            stranded_kw += spare_kw
    return fed_by, stranded_kw
