"""Each state of switching.csv: the lost element is cut off, every load has a source, and the gear stands the fault."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from gridhall.checks.faults import Finding, first_faults_by_rule
from gridhall.checks.power.flow import LoadedTree, falls_short, loaded_tree, names_in
from gridhall.checks.power.switchgear import MEDIUM_ROLES, UTILITY_ROLES, BreakerNetwork, Loading, Switchgear
from gridhall.checks.rows import filled
from gridhall.plan.result import Fault, Plan

RULES = ("switching", "fault-level")
SWITCHED_KINDS = ("feed", "hv-section", "main-transformer", "mv-section", "campus-feeder")


def faults(plan: Plan) -> Iterator[Fault]:
    tree = loaded_tree(plan)
    if not tree.is_sectioned:
        return
    findings = [("switching", "switching cannot be judged until the power tree is whole")]
    if not tree.broken:
        findings = [finding for stage in stages(tree) for finding in stage.findings()]
    yield from first_faults_by_rule(findings)


def stages(tree: LoadedTree) -> Iterator["Stage"]:
    """Each is judged at its last month, when its load is highest. The first begins with the first rack."""
    gear = Switchgear(tree)
    columns = ("live", "event", "kind", "element", "opens", "closes", "section", "standby_kw")
    rows = defaultdict(list)
    for row in filled(tree.plan, "switching", *columns).itertuples():
        rows[row.live].append(row)
    first = min((rack.live for rack in tree.racks if rack.rated_kw), default=gear.last_month)
    starts = sorted(rows) if rows and min(rows) <= first else [first, *sorted(rows)]
    months = {*gear.peaks_kw, *(rack.live for rack in tree.racks), *starts}
    for start, after in zip(starts, [*starts[1:], None], strict=True):
        end = max(month for month in months if after is None or month < after)
        yield Stage(gear, start, end, rows[start], is_last=after is None)


class Stage:
    def __init__(self, gear: Switchgear, start: str, end: str, rows: list[Any], is_last: bool) -> None:
        self.gear, self.tree, self.start, self.end, self.is_last = gear, gear.tree, start, end, is_last
        self.states = [row for row in rows if row.event != "connection"]
        # The substation must stand from the first month; feeds and feeders may come with their load.
        self.standing = {
            row.element: row
            for row in self.tree.of_kind(*SWITCHED_KINDS)
            if row.live <= (end if row.kind in ("feed", "campus-feeder") else start)
        }
        self.feeds, self.engines = self.tree.of_kind("feed"), self.tree.of_kind("gas-engine")
        self.sections = [name for name, row in self.standing.items() if row.kind == "hv-section"]
        moved = {} if is_last else {row.element: row.section for row in rows if row.event == "connection"}
        self.medium = BreakerNetwork(gear, MEDIUM_ROLES, self.standing, moved)
        # The ring is closed through the places of sections that are yet to be built.
        ring = {row.element for row in self.tree.of_kind("hv-section")}
        self.utility = BreakerNetwork(gear, UTILITY_ROLES, ring | set(self.standing), {})

    @cached_property
    def load(self) -> Loading:
        return self.gear.loading(self.end)

    def unstated(self, kinds: Collection[str], events: Collection[str]) -> list[Any]:
        stated = {(row.kind, row.element) for row in self.states if row.event in events}
        return [row for row in self.standing.values() if row.kind in kinds and (row.kind, row.element) not in stated]

    def findings(self) -> Iterator[Finding]:
        for name in self._unstated_promises():
            yield "switching", f"from {self.start}, switching.csv has no state for {name}"
        yield from self._worded("normally", self._judge(self.standing, set(), set()))
        if self.is_last:
            yield from self._shift_findings()
        for state in self.states:
            when = {"failure": "after the loss of ", "maintenance": "during work on "}.get(state.event, "normally")
            yield from self._worded(when + state.element, self._state_findings(state))

    def _worded(self, when: str, findings: Iterator[Finding]) -> Iterator[Finding]:
        return ((rule, f"in {self.end}, {when}, {words}") for rule, words in findings)

    def _unstated_promises(self) -> Iterator[str]:
        survives = self.tree.plan.campus.survives
        if not any(row.event == "normal" for row in self.states):
            yield "normal running"
        kinds = ["main-transformer"] * self.tree.scheme.spares + ["feed"] * (survives != "none")
        yield from (f"the loss of {row.element}" for row in self.unstated(kinds, ["failure"]))
        if self.tree.scheme.has_second_path:
            yield from (f"work on {row.element}" for row in self.unstated(SWITCHED_KINDS, ("failure", "maintenance")))
        stated = {row.element for row in self.states if (row.event, row.kind) == ("failure", "substation")}
        substations = {row.group for row in self.standing.values() if row.kind == "feed" and survives == "substation"}
        yield from (f"the loss of substation {name}" for name in sorted(substations - stated))

    def _state_findings(self, state: Any) -> Iterator[Finding]:
        opens, closes = set(names_in(state.opens)), set(names_in(state.closes))
        if unknown := sorted((opens | closes) - set(self.gear.breakers)):
            yield "switching", f"{unknown[0]} is switched, and is no breaker of a bus or a campus feeder"
        lost = [state.element]
        if state.kind == "substation":
            lost = [name for name, row in self.standing.items() if row.kind == "feed" and row.group == state.element]
        for name in lost:
            for breaker, _ in (*self.medium.linked(name, opens, closes), *self.utility.linked(name, opens, closes)):
                # A feeder's cable ends before the hall's bus, which its tie may still feed.
                if self.gear.breakers[breaker].role != "campus-tie":
                    yield "switching", f"{breaker} stays closed, so {name} is not cut off"
        touched = [end for name in sorted(opens | closes) for end in self.medium.ends.get(name, ())]
        if any(name in self.utility.ends for name in opens):
            touched += [name for name, row in self.standing.items() if row.kind == "main-transformer"]
        yield from self._judge(touched, opens, closes, state.standby_kw * (state.event == "maintenance"), lost)

    def _judge(
        self,
        starts: Collection[str],
        opens: set[str],
        closes: set[str],
        standby_kw: float = 0,
        lost: Collection[str] = (),
    ) -> Iterator[Finding]:
        """The parts of the network that hold any of `starts`."""
        kw, rows = self.load.kw, self.standing
        supplied = max(map(set, self.utility.islands(self.sections, opens, closes)), key=len, default=set[str]())
        for island in self.medium.islands(starts, opens, closes):
            load_kw = sum(kw[name] for name in island)
            sources = [name for name in island if name in supplied and rows[name].kind == "main-transformer"]
            if not sources:
                if load_kw > 0:
                    yield "switching", f"{next(name for name in island if kw[name])} has no main transformer"
                continue
            rating_kw, names = sum(rows[name].rating_kw for name in sources), " and ".join(sorted(sources))
            if falls_short(rating_kw, load_kw):
                yield "switching", f"{load_kw:,.0f} kW hang on {names}, rated {rating_kw:,.0f} kW"
            fault_ka = sum(self.load.fault_a[name] for name in island) / 1000
            if falls_short(self.gear.breaking_ka, fault_ka):
                fed = f"the fault on the bus fed by {names} is {fault_ka:.1f} kA"
                yield "fault-level", f"{fed}; its breakers break {self.gear.breaking_ka:g} kA"
        for name in dict.fromkeys(name for name in starts if rows[name].kind in ("mv-section", "campus-feeder")):
            if falls_short(rows[name].rating_kw, carried_kw := self._carried_kw(name, opens, closes)):
                yield "switching", f"{name} is rated {rows[name].rating_kw:,.0f} kW and carries {carried_kw:,.0f} kW"
        if self.is_last and (short_kw := self._short_kw(supplied, lost)) > standby_kw + 1 + 1e-4 * self.tree.peak_kw:
            yield (
                "switching",
                f"feeds and gas fall {short_kw:,.0f} kW short; generators are counted on for {standby_kw:,.0f} kW",
            )

    def _carried_kw(self, name: str, opens: set[str], closes: set[str]) -> float:
        """Its own load, and that of each campus feeder that is linked to it."""
        return self.load.kw[name] + sum(self.load.kw[far] for _, far in self.medium.linked(name, opens, closes))

    def _short_kw(self, supplied: set[str], lost: Collection[str]) -> float:
        grid_kw = sum(row.rating_kw for row in self.feeds if row.element in supplied)
        return self.tree.peak_kw - grid_kw - sum(row.rating_kw for row in self.engines if row.parent not in lost)

    def _shift_findings(self) -> Iterator[Finding]:
        """A failed block's load moves to others, which may hang on other feeders and sections."""
        tree, kw = self.tree, self.load.kw
        shifts_kw = {
            failed: {name: one * tree.chain(tree.elements[name].hall).at_bus for name, one in shift.items()}
            for failed, shift in tree.shifts_kw.items()
        }
        for house in tree.of_kind("house") if tree.scheme.spares else ():
            names = self.gear.house_transformers(house.parent, self.end)
            for failed in names if names[1:] else ():
                shifts_kw[failed] = dict.fromkeys(names, kw[failed] / (len(names) - 1)) | {failed: -kw[failed]}
        above, normal_kw = {}, defaultdict[str, float](float)
        for feeder in tree.of_kind("campus-feeder"):
            above[feeder.element] = feeder.element, feeder.parent, tree.elements[feeder.parent].parent
            for name in above[feeder.element]:
                normal_kw[name] += kw[feeder.element]
        worst: dict[str, tuple[float, str]] = {}
        for failed, shift in shifts_kw.items():
            gains_kw = defaultdict[str, float](float)
            for transformer, gain_kw in shift.items():
                for name in above[tree.elements[transformer].parent]:
                    gains_kw[name] += gain_kw
            worst |= {name: max(worst.get(name, (0, "")), (gain_kw, failed)) for name, gain_kw in gains_kw.items()}
        for name, (gain_kw, failed) in worst.items():
            if failed and falls_short(rating_kw := tree.elements[name].rating_kw, need_kw := normal_kw[name] + gain_kw):
                yield (
                    "switching",
                    f"after the loss of {failed}, {name} is rated {rating_kw:,.0f} kW and carries {need_kw:,.0f} kW",
                )
