"""Why an option has no plan: its halls, its pads, or limits that it passes only when all are counted together."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import pyomo.core as pyo

from gridhall.design.blocks import Housing, house
from gridhall.design.buildings import Buildings
from gridhall.design.fills import Hall, bare_fill, hall_floor
from gridhall.design.floors import FloorBook
from gridhall.design.hall_limits import over_limit, pods_text, too_heavy
from gridhall.design.halls import of_size
from gridhall.design.option import Option
from gridhall.design.placing import HallKind, Slot
from gridhall.design.site_brief import plot_for
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.geometry.site.annex import bays_held
from gridhall.geometry.site.block import Block
from gridhall.model.build import add_campus
from gridhall.model.rules import require, total
from gridhall.search.highs import BRANCHING, minimise
from gridhall.search.infeasibility.halls import hall_reason
from gridhall.search.infeasibility.land import no_land, plot_text
from gridhall.search.infeasibility.quick import owned_racks, supply_shortfall
from gridhall.search.watch import Stopped, Watch
from gridhall.study.months import month_text

Explain = Callable[[], list[Unbuildable]]


def refusal(option: Option, buildings: Buildings, book: FloorBook) -> Explain | None:
    """A proof, short of solving, that the option has no plan."""
    return next(_refusals(option, buildings, book), None)


def _refusals(option: Option, buildings: Buildings, book: FloorBook) -> Iterator[Explain]:
    if not (buildings.works or option.site.is_colo):
        yield lambda: [no_land(option, buildings.layout)]
    core_units = option.cluster.top(option.cores).units if buildings.core_room else ()
    if heavy := too_heavy(option, "the core room", option.study.hall.floor_kpa, core_units):
        yield lambda: [heavy]
    placed = {name for kind in buildings.kinds for name, _ in kind.slots}
    if lost := ", ".join(name for name in option.site_data.pinned_halls if name not in placed):
        yield lambda: [Unbuildable("pins", f"the pinned hall {lost} has no pad, or is too far from the core")]
    if unfit := [kind for kind in buildings.kinds if kind.required and not kind.fills]:
        yield lambda: [_next_reason(option, buildings, kind, book) for kind in unfit]
    if _capacity(option, buildings.kinds) < option.cluster.racks:
        yield lambda: _too_few_halls(option, buildings, book)
    if late := list(_late_halls(option, buildings)):
        yield lambda: late[:1]


def _late_halls(option: Option, buildings: Buildings) -> Iterator[Unbuildable]:
    for time, period in enumerate(option.periods):
        have = _capacity(option, [kind for kind in buildings.kinds if kind.hall.ready <= period.start])
        if (need := owned_racks(option, time)) and period.start < buildings.top_ready:
            whose = "core's" if option.cores else "spines'"
            message = f"the {whose} building is ready in {month_text(buildings.top_ready)}"
            yield Unbuildable("ready", f"{message}; the demand needs it in {month_text(period.start)}")
        elif have < need:
            message = (
                f"the halls that are ready in {month_text(period.start)} hold {have} racks; the demand needs {need}"
            )
            yield Unbuildable("ready", message, need - have)


def _capacity(option: Option, kinds: Sequence[HallKind]) -> int:
    """The most compute racks. Only one hall has the last pod."""
    usable = [kind for kind in kinds if kind.slots and kind.fills]
    plain = {kind: max((fill.racks for fill in kind.fills if not fill.has_last_pod), default=0) for kind in usable}
    once = max((kind.fills[-1].racks - racks for kind, racks in plain.items()), default=0)
    return min(option.cluster.racks, sum(len(kind.slots) * racks for kind, racks in plain.items()) + once)


def _next_reason(option: Option, buildings: Buildings, kind: HallKind, book: FloorBook) -> Unbuildable:
    design = option.cluster
    pods = max((fill.pods for fill in kind.fills if not fill.has_last_pod), default=0) + 1
    racks = min(design.racks, pods * design.pod_racks) if option.cores or option.top_hall else design.racks
    return _reason(option, buildings, kind, kind.slots[0], racks, book)


def _reason(
    option: Option, buildings: Buildings, kind: HallKind, slot: Slot, racks: int, book: FloorBook
) -> Unbuildable:
    """Why a hall cannot take these racks there: its limits, its frontage, its floor, and last its plot."""
    hall = kind.hall
    if not over_limit(option, hall, racks):
        if not isinstance(housing := house(option, hall, bare_fill(option, hall, racks)), Housing):
            return housing
        hall = of_size(option, hall, housing.hall_m)
        way = kind.place(slot, hall.room).way
        if book.bound_usd(hall_floor(option, hall, racks, way), racks // option.cluster.pod_racks) < math.inf:
            return _no_plot(option, buildings, hall, slot, housing.block, pods_text(option, racks))
        return hall_reason(option, hall, racks, way, book)
    return hall_reason(option, hall, racks, None, book)


def _no_plot(option: Option, buildings: Buildings, hall: Hall, slot: Slot, block: Block, pods: str) -> Unbuildable:
    plot, near = plot_for(option, [block.envelope]), f"within {block.rules.max_feeder_m:g} m of it (max_feeder_m)"
    if not (hall.is_listed and buildings.works and (plots := buildings.works.net.plots(slot[1]))):
        what = f"the plant of {hall.title} {near}" if hall.is_listed else "a block"
        return no_land(option, buildings.layout, f"{what}, of {plot_text(plot)} for {pods},", plot)
    bays = len(block.contents.bays)
    most = min(bays - 1, sum(bays_held(block, one) for one in plots))
    message = f"beside {hall.title}, plots for {most} power blocks were found {near}; {pods} would need {bays}"
    return Unbuildable("frontage", message, bays - most)


def _too_few_halls(option: Option, buildings: Buildings, book: FloorBook) -> list[Unbuildable]:
    design, layout = option.cluster, buildings.layout
    have, need = _capacity(option, buildings.kinds), design.racks
    reasons = [_next_reason(option, buildings, kind, book) for kind in buildings.kinds if kind.slots]
    pads = [user for kind in buildings.kinds for _, user in kind.slots if isinstance(user, int)]
    if beyond_reach := [(kind, kind.beyond_reach) for kind in buildings.kinds if kind.beyond_reach]:
        kind, slot = beyond_reach[0]
        far = replace(kind, hall=replace(kind.hall, title=f"hall {slot[0]}"))
        reasons.insert(0, _reason(option, buildings, far, slot, design.pod_racks, book))
    elif layout and option.site.build_halls and (not pads or (have and max(pads) + 1 == len(layout.pads))):
        reasons.insert(0, no_land(option, layout))
    only_hall = not option.site.build_halls and len(buildings.kinds) == 1
    # The racks that no reason covers.
    beyond_next = 0 if only_hall and design.shape.tiers == 2 else max(0, need - have - design.pod_racks)
    held = f" (the halls hold {have} of {need} racks)" if have and (beyond_next or not only_hall) else ""
    reasons = reasons or [Unbuildable("pins", "no hall is left to use")]
    return [Unbuildable(one.rule, one.message + held, beyond_next + one.shortfall / 1e6) for one in reasons[:3]]


def elastic_reasons(option: Option, buildings: Buildings, watch: Watch) -> list[Unbuildable]:
    """Solves the campus with its site's limits made soft, and reports those that had to give."""
    model = pyo.ConcreteModel()
    campus = add_campus(model, option, buildings, elastic=True)
    slack = campus.shortfalls or {}
    require(model, "one-option", campus.block.chosen == 1)
    model.shortfall = pyo.Objective(expr=total(slack.values()))
    outcome = minimise(model, watch, 1e-3, tuning=BRANCHING)
    if not watch.left_s:  # an unfinished solve shows neither that there is no split, nor which limits have to give
        raise Stopped
    if math.isinf(outcome.cost):
        groups = option.cluster.shape.most_groups(option.cores)
        rule = "pins" if option.site_data.pinned_halls else "core-size"
        message = f"no split of {option.cluster.pods} pods into halls keeps the pins, dates and {groups} spine groups"
        return [Unbuildable(rule, message)]
    reasons: dict[str, Unbuildable] = {}
    free_ha = buildings.works.free_land_m2 / 10_000 if buildings.works else 0
    for (rule, time), variable in slack.items():
        if (short := variable.value or 0) < 1e-6 or rule in reasons:
            continue
        if rule == "supply":
            need_mw = pyo.value(option.meter.peak_kw(campus.site_load(time))) / 1000
            reasons[rule] = supply_shortfall(option, campus.periods[time], max(0, need_mw - short), need_mw)
            continue
        if rule.endswith(("installation", "lead-time")):
            what = {"main": "main transformer steps", "gas": "gas engines"}.get(rule.partition(" ")[0], "racks")
            how = "installed at schedule.racks_per_month" if rule == "installation" else "ordered and delivered"
            count, month = math.ceil(short - 1e-6), month_text(campus.periods[time].start)
            message = f"by {month} the plan needs {count} more {what} than can be {how}"
            reasons[rule] = Unbuildable(rule.rpartition(" ")[2], message, count, what)
            continue
        if rule == "noise":
            limit_dba, over_db = option.site.max_noise_dba or 0, 10 * math.log10(1 + short)
            message = f"max_noise_dba is {limit_dba:g}; the plan makes {limit_dba + over_db:.1f} dBA at the boundary"
            reasons[rule] = Unbuildable(rule, message, over_db, "dB")
            continue
        if rule.endswith(" pads"):
            machines = "gas engines" if rule == "gas pads" else "batteries"
            more = "another plot" if short < 1 + 1e-6 else f"{math.ceil(short - 1e-6)} more plots"
            reasons["land"] = no_land(option, buildings.layout, f"{more} for {machines}")
            continue
        have, scale, unit, digits = {
            "land": (free_ha, 1, "ha of buildable land for blocks, roads and the pond, beside any that is reserved", 2),
            "water": (option.site.water_m3_per_day or 0, 1, "m3 of water a day", 0),
            "carbon": (option.study.carbon.max_tonnes_per_year or 0, 1000, "tonnes of CO2 a year under the cap", 0),
        }[rule]
        message = f"it has {have:,.{digits}f} {unit}; the plan needs {have + short * scale:,.{digits}f}"
        reasons[rule] = Unbuildable(rule, message, short * scale, unit.partition(" ")[0])
    return list(reasons.values())
