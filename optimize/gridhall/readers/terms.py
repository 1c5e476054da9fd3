"""One site's rows of the terms table, read as dated costs and credits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gridhall.readers.tables.currencies import FOREIGN_MONEY
from gridhall.readers.tables.filling import Filler
from gridhall.readers.tables.rows import Row, Table
from gridhall.study.feeds import Feed
from gridhall.study.months import month_text
from gridhall.study.terms import Term
from gridhall.wording import quoted


class Horizon(NamedTuple):
    start: int
    first_month: int  # of operation
    end_month: int  # the month after the last


def read_terms(
    table: Table, rows: Sequence[Row], filler: Filler, horizon: Horizon | None, feeds: Sequence[Feed]
) -> tuple[Term, ...]:
    """`horizon` is absent where the study's dates have a fault of their own."""
    read: dict[Term, Row] = {}
    terms = []
    filler.groups(table, rows, "term")
    for row in rows:
        figures = filler.fields(Term, table, row)
        for heading, text in row.notes:
            if FOREIGN_MONEY.fullmatch(text):
                filler.fault(
                    f"{row.place}: a currency under {quoted(heading)} is not read; "
                    f"write it beside the amount, as in 5000 {text}, and delete that column"
                )
        if not filler.complete:
            continue
        terms.append(term := Term(**figures))
        place = f"{row.place}: term {quoted(term.name)}"
        if read.setdefault(term, row) is not row:
            filler.findings.warnings.append(f"{place} repeats {read[term].place}, and is paid twice")
        for fault in (*_date_faults(term, horizon), *_contract_faults(term, feeds)):
            filler.fault(f"{place} {fault}")
        filler.findings.warnings += [f"{place} {doubt}" for doubt in _doubts(term, horizon, feeds)]
    return tuple(terms)


def _first(term: Term, horizon: Horizon) -> int:
    return term.first or (horizon.start if term.per == "once" else horizon.first_month)


def _date_faults(term: Term, horizon: Horizon | None) -> Iterator[str]:
    if horizon is None:
        return
    first = _first(term, horizon)
    if first < horizon.start:
        yield (
            f"is paid from {month_text(first)}, before start = {month_text(horizon.start)}; "
            "move it to start, or leave out what is already spent"
        )
    if term.until is not None and term.until < first:
        means = "" if term.first else ", which a blank from means"
        yield (
            f"has until {month_text(term.until)} before from {month_text(first)}{means}; "
            "give the first and the last month in which it is paid"
        )


def _contract_faults(term: Term, feeds: Sequence[Feed]) -> Iterator[str]:
    unlimited = [feed.name for feed in feeds if any(step.total_mw is None for step in feed.steps)]
    if term.per == "contracted-kw-month" and unlimited:
        yield (
            f"is paid on the contracted capacity, but feed {quoted(unlimited[0])} is unlimited; "
            "give the feed a total_mw, or charge the term per kw-month"
        )


def _doubts(term: Term, horizon: Horizon | None, feeds: Sequence[Feed]) -> Iterator[str]:
    if term.per == "contracted-kw-month" and not feeds:
        yield "is paid on the contracted capacity, and the site has no feed, so it comes to nothing"
    if horizon is None:
        return
    first = _first(term, horizon)
    if first >= horizon.end_month:
        yield f"begins after the last month of operation, {month_text(horizon.end_month - 1)}, and is left out"
    elif term.per == "once" and term.until is not None and term.until > first:
        yield f"is paid whole in {month_text(first)}, so its until changes nothing; to spread it, charge it per month"
    elif term.per in ("mwh", "kw-month") and term.until is not None and term.until < horizon.first_month:
        yield f"ends before the first month of operation, {month_text(horizon.first_month)}, and comes to nothing"
    most = {"mwh": 500, "kw-month": 600, "contracted-kw-month": 600}.get(term.per)
    if most and abs(term.usd) > most:
        yield f"is ${abs(term.usd):,.0f} for each {term.per}; is it in another unit?"
