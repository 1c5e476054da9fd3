"""Why one plan beats another, in sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping

import pandas as pd

from gridhall.plan.comparison import LOCAL_ERROR, ONCE_ORDERED, SHARED_ERROR
from gridhall.wording import counted, listed, short_dollars

MOST_TERMS = 3
RUNNERS_UP = 3
TERM_WORDS = {
    "interest": "interest before use",
    "idle": "idle orders",
    "terms": "other terms",
    "paused": "paused work",
}
PRICE_ERRORS = (
    f"Assumed and estimated prices are taken to be {SHARED_ERROR:.0%} off at all sites alike, and those of what is "
    f"built on site a further {LOCAL_ERROR:.0%} off at each. These errors are added in quadrature."
)


def term_words(term: str) -> str:
    return TERM_WORDS.get(term, term.replace("_", " "))


def difference(terms_usd: Mapping[str, float], best_terms_usd: Mapping[str, float], best: str) -> str:
    """One plan against a better one, by the terms that differ most. The parts add up to the whole."""
    more_usd = {term: terms_usd.get(term, 0) - best_terms_usd.get(term, 0) for term in {**best_terms_usd, **terms_usd}}
    total_usd, size_usd = sum(more_usd.values()), sum(map(abs, more_usd.values()))
    largest = sorted(more_usd, key=lambda term: -abs(more_usd[term]))[:MOST_TERMS]
    parts = {f"in {term_words(term)}": more_usd[term] for term in largest if abs(more_usd[term]) > 0.02 * size_usd}
    parts["in all else"] = total_usd - sum(parts.values())
    told = [f"{_more(usd)} {where}" for where, usd in parts.items() if abs(usd) > max(0.5, 0.005 * abs(total_usd))]
    return f"{_more(total_usd)} than {best}" + (f": {', '.join(told)}." if told else ".")


def _more(usd: float) -> str:
    return f"{short_dollars(abs(usd))} {'less' if usd < 0 else 'more'}"


def closeness(ranking: pd.DataFrame) -> str:
    """Whether the first site's lead is more than errors in prices could explain. Nothing where that is not known."""
    judged = ranking.dropna(subset="price_error_usd")
    if judged.empty:
        return ""
    close = judged[judged.too_close == "yes"]
    nearest = (close if len(close) else judged).iloc[0]
    lead, error = short_dollars(max(nearest.more_usd, 0)), short_dollars(nearest.price_error_usd)
    figures = (
        f"{ranking.site.iloc[0]} leads {nearest.site} by {lead}, and errors in assumed prices could explain {error}"
    )
    if close.empty:
        return f"The lead is clear: {figures}."
    return f"Too close to call: {figures}." + f" Also too close: {listed(list(close.site[1:]))}." * (len(close) > 1)


def comparison_lines(tables: Mapping[str, pd.DataFrame], alone: bool) -> Iterator[str]:
    ranking, offers = tables["ranking"], tables.get("breakeven", pd.DataFrame(columns=["site", "note"]))
    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(ranking["status"]).items())
    yield f"\nOf {counted(len(ranking), 'site')}{', each alone' * alone}: {counts}."
    for place, row in enumerate(ranking.itertuples()):
        notes = offers.loc[offers["site"] == row.site, "note"].tolist()
        if place <= RUNNERS_UP or notes:
            yield f"{row.site}: {row.reason}"
            yield from (f"  {note}" for note in notes)
    if verdict := closeness(ranking):
        yield verdict
        yield f"  {PRICE_ERRORS}"
    if "limits" in tables:
        for row in tables["limits"].itertuples():
            if row.binds == "yes" or (row.binds == "no" and row.easing.endswith(ONCE_ORDERED)):
                saved = short_dollars(row.saves_usd) if row.saves_usd else "nothing"
                yield f"With {row.easing}, the winner saves {saved}."
