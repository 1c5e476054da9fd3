"""One seed's study, put to every property."""

import math
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import gridhall
from gridhall.caches import caching
from gridhall.checks.verdict import check_plan
from gridhall.exports.drawing.campus_file import write_drawing
from gridhall.plan.folder import write_folder
from gridhall.runner.runner import Runner
from gridhall.search.memory import Memory
from gridhall.search.state import INNER_GAP_SHARE, ROUNDING
from gridhall.search.watch import Watch
from tests.soak import audit
from tests.soak.answers import GAP, answer
from tests.soak.commands import COMMANDS
from tests.soak.easing import eased
from tests.soak.features import features
from tests.soak.random_sites import Chance
from tests.soak.random_studies import AT_REAL_SIZE, WITH_DEALS, random_draft
from tests.soak.rivals import neighbour, rival_cost_usd

WHOLE_LIMIT_S = 3
SEARCH_LIMIT_S = 60  # and for a study of real size:
LARGE_SEARCH_LIMIT_S = 3
RIVALS = 2  # neighbours of each study
REPORT_EVERY = 7  # the report and previews cost as much as all else, so few plans get them


@dataclass
class Outcome:
    seed: int
    failures: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)
    seconds: Counter = field(default_factory=Counter)  # of processor time, by property


def soak(seed, keep):
    if keep:
        return try_seed(seed, keep / str(seed))
    with tempfile.TemporaryDirectory() as folder:
        return try_seed(seed, Path(folder))


@caching()
def try_seed(seed, folder, whole_limit_s=WHOLE_LIMIT_S):
    trial = Trial(seed, folder, whole_limit_s)
    if trial.run(trial.solves):
        trial.run(trial.plan_is_sound)
        for holds in (trial.methods_agree, trial.easing_never_hurts, trial.order_is_nothing, trial.no_rival_wins):
            trial.run(holds)
        trial.run(trial.other_commands_work)
    return trial.outcome


def _is_same(stored, plan):
    return (
        stored.summary == plan.summary.model_copy(update={"files": stored.summary.files})
        and stored.study == plan.study
        and stored.tables.keys() == plan.tables.keys()
        and all(table.equals(plan.tables[name]) for name, table in stored.tables.items())
        and len(stored.scenarios) == len(plan.scenarios)
        and all(map(_is_same, stored.scenarios, plan.scenarios))
    )


def _is_hurried(found):
    """Near its time limit a search takes branches out of order, and may break a tie the other way."""
    return found.search.watch.left_s < found.search.watch.hurry_s


class Trial:
    """Each property yields a line for each way in which it fails."""

    def __init__(self, seed, folder, whole_limit_s=WHOLE_LIMIT_S):
        self.seed, self.folder, self.whole_limit_s, self.memory = seed, folder, whole_limit_s, Memory()
        self.draft, self.outcome = random_draft(seed), Outcome(seed)
        self.plan = None
        self.limit_s = LARGE_SEARCH_LIMIT_S if seed >= AT_REAL_SIZE else SEARCH_LIMIT_S

    def run(self, holds):
        started_s = time.process_time()
        try:
            failures = list(holds())
        except Exception:
            failures = [traceback.format_exc()]
        self.outcome.failures += [f"{holds.__name__}: {failure}" for failure in failures]
        self.outcome.seconds[holds.__name__] += time.process_time() - started_s
        return not failures

    def count(self, name, happened=True):
        self.outcome.counts[name] += bool(happened)

    def answer(self, study, memory):
        return answer(study, memory, time_limit_s=self.limit_s)

    def solves(self):
        """A search that is stopped still has a bound, and mostly a plan, and the properties must hold of those."""
        self.count("studies")
        self.study = self.draft.load(self.folder / "study")
        self.count("studies above 2,000 GPUs", self.study.demand[-1].total_gpus > 2000)
        self.staged = self.answer(self.study, self.memory)
        self.is_finished, self.was_hurried = bool(self.staged.search.watch.left_s), _is_hurried(self.staged)
        self.count("studies with a plan", self.staged.choice)
        self.count("studies proven to have no plan", self.staged.bound_usd == math.inf)
        self.count("studies stopped with a plan", not self.is_finished and self.staged.choice)
        self.count("studies stopped with no plan", not (self.is_finished or self.staged.choice))
        if self.study.incomplete:
            yield f"sites were set aside: {self.study.incomplete}"
        if self.is_finished and not self.staged.is_proven:
            self.count("splits or pairs of clusters too many to prove")
            if not any("too many" in note.lower() for note in self.staged.search.notes):
                yield f"the search ended with no proof: {self.staged}"

    def plan_is_sound(self):
        if not (self.is_finished or self.staged.choice):
            return
        runner = Runner(GAP, watch=Watch(self.limit_s), memory=self.memory)
        plan = runner.with_decisions_cost(runner.plan_of(self.staged.search))
        self.plan, summary, folder = plan, plan.summary, self.folder / "plan"
        if summary.status != (
            "infeasible" if not self.staged.choice else "optimal" if self.staged.is_proven else "feasible"
        ):
            yield f"the status is {summary.status}, after a search with {self.staged}"
        self._write(plan, folder)
        if not summary.campuses:
            if not (summary.notes or any(verdict.faults for verdict in summary.ruled_out)):
                yield "there is no plan, and no reason why"
            return
        if not math.isclose(summary.pv_cost_usd, self.staged.cost_usd, rel_tol=GAP if plan.scenarios else 1e-7):
            yield f"the tables add up to {summary.pv_cost_usd:,.2f}, after a search with {self.staged}"
        stored = gridhall.read(folder)
        # The check is a function of the plan, so one that is read back exactly has the verdict that it had.
        again = self.seed % REPORT_EVERY == 0 or not _is_same(stored, plan)
        report = check_plan(stored) if again else summary.check
        self.count("plans checked, written and read")
        self.count("plans checked again from their files", again)
        yield from (f"[{one.rule}] {one.message}" for one in dict.fromkeys((*summary.check.faults, *report.faults)))
        if audit.applies(plan):
            self.count("plans audited")
            findings = audit.findings(plan, self.draft, folder)
            if self.staged.cost_usd * (1 - GAP) > self.staged.bound_usd:  # the audit asks for a proof too
                findings = [one for one in findings if not one.endswith(("check True", "within the default gap"))]
            yield from (f"audit: {finding}" for finding in findings)
        for name, present in features(plan).items():
            self.count(f"plan has: {name}", present)

    def _write(self, plan, folder):
        if self.seed % REPORT_EVERY == 0:
            self.count("plans written with their report", plan.tables)
            gridhall.write(plan, folder)
        else:
            write_folder(plan, folder, [lambda staging: audit.applies(plan) and write_drawing(plan, staging)])

    def methods_agree(self):
        """A `whole` that is stopped still has a bound, and may have a plan, and neither may contradict `staged`."""
        if self.seed >= AT_REAL_SIZE:  # its model takes minutes even to build
            return
        whole, staged = answer(self.study, self.memory, "whole", self.whole_limit_s), self.staged
        self.count("whole finished", whole.is_proven)
        if max(whole.bound_usd, staged.bound_usd) > min(whole.cost_usd, staged.cost_usd) * (1 + 10 * ROUNDING):
            yield f"staged has {staged}; whole has {whole}"

    def easing_never_hurts(self):
        limit, draft = eased(self.draft, Chance(f"ease {self.seed}"))
        looser = self.answer(draft.load(self.folder / "eased"), self.memory)
        self.count(f"eased: {limit}")
        self.count("easing helped", looser.cost_usd < self.staged.cost_usd * (1 - GAP))
        least_usd = looser.cost_usd * (1 - GAP) if looser.is_proven else looser.bound_usd
        if least_usd * (1 - ROUNDING) > self.staged.cost_usd:
            yield f"{self.staged} became {looser} with {limit} eased"

    def no_rival_wins(self):
        """Enumeration shares the model's options. A neighbour does not, so this finds plans that were left out."""
        chance = Chance(f"rivals {self.seed}")
        for number in range(RIVALS):
            change, draft = neighbour(self.draft, chance)
            try:
                other = draft.load(self.folder / f"neighbour {number}")
            except gridhall.InputError:  # such as a pin on what the study forbids
                continue
            found = self.answer(other, self.memory)
            self.count(f"neighbour: {change}")
            self.count(
                "neighbours cheaper than the bound", is_cheaper := found.cost_usd < self.staged.bound_usd * (1 - 1e-7)
            )
            if (
                is_cheaper
                and (usd := rival_cost_usd(Runner().plan_of(found.search), self.study)) < self.staged.bound_usd
            ):
                yield f"with {change}, a plan for {usd:,.2f} beats {self.staged}"

    def other_commands_work(self):
        if not (self.seed >= WITH_DEALS and self.plan and self.plan.summary.campuses):
            return
        chance = Chance(f"command {self.seed}")
        command = chance.choice(COMMANDS)
        try:
            yield from command(self.plan, self.folder / "command", LARGE_SEARCH_LIMIT_S, chance)
            self.count(f"command: {command.__name__}")
        except gridhall.InputError as refusal:
            self.count(f"command refused: {str(refusal)[:40]}")

    def order_is_nothing(self):
        if not self.is_finished:
            return
        shuffled = self.draft.shuffled(Chance(f"shuffle {self.seed}")).load(self.folder / "shuffled")
        if not (other := answer(shuffled, time_limit_s=2 * self.limit_s)).search.watch.left_s:
            return
        self.count("shuffled")
        if not math.isclose(other.cost_usd, self.staged.cost_usd, rel_tol=GAP * INNER_GAP_SHARE):
            yield f"{self.staged} became {other}"
        if other.choice != self.staged.choice and not (self.was_hurried or _is_hurried(other)):
            yield f"{self.staged.choice} became {other.choice}"
