"""How many GPUs fit: a search over the rack count, each step a proof."""

import math
from dataclasses import dataclass

from gridhall.analysis.sensitivity.threshold import last_win
from gridhall.analysis.trials import with_section
from gridhall.design.cluster import rack_worth
from gridhall.design.equipment import Equipment
from gridhall.design.family import Family
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.plan.result import Campus, Plan
from gridhall.runner.runner import Runner
from gridhall.search.memory import Memory
from gridhall.search.state import Search
from gridhall.study.months import month_text
from gridhall.study.schema import Study
from gridhall.study.settings import MAX_GPUS, Choices, DemandStep

LOOK_AHEAD_RACKS = 8


def _asking(study: Study, gpus: int, keep_steps: bool) -> Study:
    """The study with `gpus` live by its last demand date. Earlier steps are capped at that, or else dropped."""
    *earlier, last = study.demand
    steps = [DemandStep(total_gpus=min(step.total_gpus, gpus), by=step.by) for step in earlier if keep_steps]
    late = study.late.model_copy(update={"latest": last.by}) if study.late and steps else None
    return study.model_copy(update={"demand": (*steps, DemandStep(total_gpus=gpus, by=last.by)), "late": late})


def _only(study: Study, campus: Campus) -> Study:
    """The study with nothing to choose but this campus's site and equipment."""
    choices = Choices(
        racks=(campus.rack,), switches=(campus.switch,), cooling=(campus.cooling,), redundancy=(campus.redundancy,)
    )
    return study.model_copy(update={"choices": choices, "sites": (study.site(campus.site),), "incomplete": ()})


def _gpus(racks: int, worth: float) -> int:
    return min(MAX_GPUS, max(1, math.floor(racks * worth + 1e-6)))


def _least_racks(memory: Memory, study: Study, rack: str) -> int:
    """The fewest whose memory holds the job's model."""
    short = [
        reason.shortfall
        for reason in memory.families(_asking(study, 1, keep_steps=False))
        if isinstance(reason, Unbuildable) and reason.rule == "model-memory"
    ]
    return 1 + ceil_div(max(short, default=0), study.catalog.racks[rack].gpus)


def _pin_counts(memory: Memory, study: Study, rack: str, first: int) -> list[int]:
    """Where to look for the fewest racks that keep the pins. Each pin in a hall may take a pod of its own."""
    if not (pins := sum(pin.hall is not None for pin in study.pins)):
        return []
    # No pod is larger than its cluster, so it takes one that fills two rows to show every size.
    counts = {first, max(first, Equipment(study.requirements()).places(rack))}
    asked = (_asking(study, _gpus(racks, rack_worth(study, rack)), keep_steps=False) for racks in sorted(counts))
    found = [family for one in asked for family in memory.families(one)]
    sizes = {one.pod_racks for family in found if isinstance(family, Family) for one in family.variants.designs}
    return sorted({racks for size in sizes for racks in (*range(1, size + 1), *range(1, (pins + 1) * size, size))})


@dataclass
class Capacity:
    study: Study
    runner: Runner
    fits: Search | None = None  # the largest demand that has a plan
    proven: bool = True
    least_gpus: int = MAX_GPUS  # that could run the job

    @property
    def gpus(self) -> int:
        return self.fits.study.demand[-1].total_gpus if self.fits else 0

    def probe(self, study: Study, gpus: int) -> Search:
        self.runner.watch.report(f"trying {gpus:,} GPUs; {self.gpus:,} fit so far")
        return self.runner.search(_asking(study, gpus, keep_steps=False), gap=1, method="staged", any_plan=True)

    def grow(self, rack: str) -> None:
        """Raises the count as far as this rack allows, by doubling and halving."""
        study = with_section(self.study, "choices", racks=(rack,))
        worth, reached_model = rack_worth(study, rack), set()

        def fits(racks: int) -> bool:
            search = self.probe(study, _gpus(racks, worth))
            if search.counts["campus_solves"]:
                reached_model.add(racks)
            self.proven &= search.best is not None or search.bound_usd == math.inf
            if search.best and search.study.demand[-1].total_gpus > self.gpus:
                self.fits = search
            return search.best is not None

        most, least = math.floor(MAX_GPUS / worth), _least_racks(self.runner.memory, study, rack)
        self.least_gpus = min(self.least_gpus, _gpus(least, worth))
        first = max(least, math.floor(self.gpus / worth + 1e-6) + 1)
        pinned = _pin_counts(self.runner.memory, study, rack, first)
        starts = [first, *(racks for racks in pinned if racks > first)]
        if not (low := next((racks for racks in starts if racks <= most and fits(racks)), 0)):
            return
        high = min(2 * low, most + 1)
        while high <= most and fits(high):
            low, high = high, min(2 * high, most + 1)
        low = last_win(fits, low, high)
        high = low + 1
        # Plant steps are sized to the finished campus, so a few more racks can take less land than a few less.
        while high in reached_model and high < min(low + LOOK_AHEAD_RACKS, most):
            high += 1
            low = high if fits(high) else low


def most_gpus_plan(runner: Runner, study: Study) -> Plan:
    capacity = Capacity(study, runner)
    for rack in study.choices.racks:
        capacity.grow(rack)
    if capacity.fits is None:
        return runner.plan_of(capacity.probe(study, capacity.least_gpus))
    beyond = runner.plan_of(capacity.probe(study, capacity.gpus + 1)) if capacity.gpus < MAX_GPUS - 1000 else None
    notes = []
    search = runner.search(_asking(study, capacity.gpus, keep_steps=True))
    if search.best is None and len(study.demand) > 1:
        notes.append(
            "The study's earlier demand steps are left out: no plan for the most GPUs was found that meets them."
        )
        search = runner.search(_asking(study, capacity.gpus, keep_steps=False))
    if search.best is None:  # out of time, so the plan that proved the count has to do
        search, capacity.fits.gap = capacity.fits, runner.gap
    plan = runner.plan_of(search)
    proven = capacity.proven and beyond is not None and beyond.summary.status == "infeasible"
    verdicts = [verdict for verdict in (beyond.summary.ruled_out if beyond else ()) if verdict.site != plan.campus.site]
    if beyond:  # at the plan's own site, the reason that counts is the one against its own design
        verdicts[:0] = runner.plan_of(capacity.probe(_only(study, plan.campus), capacity.gpus + 1)).summary.ruled_out
    answer = {
        "gpus": capacity.gpus,
        "by": month_text(study.demand[-1].by),
        "proven": proven,
        "stopped_by": [
            {"site": verdict.site, **fault.model_dump()} for verdict in verdicts for fault in verdict.faults
        ],
    }
    status = plan.summary.status if proven else "feasible"
    return plan.amended(most_gpus=answer, status=status).noted(*notes)
