"""All that is known of one study's answer, as it comes in."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from gridhall.exports.rounded import dollars, megawatts, month_name
from gridhall.exports.sentences.comparison import difference
from gridhall.plan.result import Plan
from gridhall.runner.answers import Answer
from gridhall.workbench.solving.messages import Ended, Progress, Result, Standing


@dataclass(eq=False)
class Outcome:
    digest: str  # of the study that it answers
    answer: Answer | None = None
    plan: Plan | None = None
    standings: dict[str, Standing] = field(default_factory=dict)
    progress: str = ""
    is_busy: bool = False
    trouble: str = ""

    def hear(self, message: object) -> None:
        match message:
            case Answer():
                self.answer = message
            case Plan():
                self.plan = message
            case Standing():
                self.standings = self.standings | {message.site: message}
            case Ended():
                self.trouble, self.is_busy = message.trouble if self.is_busy else self.trouble, False
        self.progress = message.text if isinstance(message, Progress) else ""

    @property
    def result(self) -> Result | None:
        answer = self.answer
        return Result(" and ".join(answer.sites), answer.cost_usd, answer.outline) if answer else None

    @property
    def drawn(self) -> Plan | None:
        return self.plan if self.plan and self.plan.summary.campuses else None

    def ranking(self) -> list[tuple[str, float, str]]:
        """Each site that has been judged, with its cost alone and the reason for its place. The best is first."""
        ranked = sorted(self.standings.values(), key=lambda one: (one.cost_usd, one.site))
        rows = [
            (one.site, one.cost_usd, one.reason or difference(one.terms_usd, ranked[0].terms_usd, ranked[0].site))
            for one in ranked
        ]
        if rows and math.isfinite(rows[0][1]):
            rows[0] = (*rows[0][:2], "The cheapest so far." if self.is_busy or self.trouble else "The cheapest.")
        verdicts = self.plan.summary.ruled_out if self.plan else ()
        return rows + [(one.site, math.inf, one.reason) for one in verdicts if one.site not in self.standings]


def facts(result: Result) -> dict[str, str]:
    """In words, by their labels."""
    if not math.isfinite(result.cost_usd):
        return {"Site": "No plan"}
    found = {"Site": result.sites, "Cost": dollars(result.cost_usd)}
    if one := result.outline:
        found |= {"Capital": dollars(one.capex_usd), "All live": month_name(one.ready), "Peak": megawatts(one.peak_mw)}
        found |= {"Rack": one.rack, "Cooling": one.cooling, "Redundancy": one.redundancy}
    return found


def changes(before: Result, now: Result) -> Iterator[str]:
    if abs(now.cost_usd - before.cost_usd) >= 1:
        terms = [one.outline.pv_terms_usd if one.outline else {"all": one.cost_usd} for one in (now, before)]
        yield f"It costs {difference(terms[0], terms[1], 'before')}"
    was = facts(before)
    for label, text in facts(now).items():
        if label != "Cost" and was.get(label, text) != text:
            yield f"{label}: {text}, and was {was[label]}."
