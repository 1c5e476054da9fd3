"""The programme itself. A pass backward bounds what is left from each state, and one forward lists the sets of halls
that can still win, since only a whole set says which hall gets which place.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gridhall.design.buildings import Buildings
from gridhall.design.fills import Fill
from gridhall.design.floors import FloorBook
from gridhall.design.option import Option
from gridhall.model.first_stage import Spans
from gridhall.search.least_running import always_usd
from gridhall.search.months import lost_usd
from gridhall.search.phasing.periods import Table, opening_usd, shut_usd, staying_usd
from gridhall.search.phasing.places import Additive, Places
from gridhall.search.phasing.states import Counts, States, states
from gridhall.search.watch import Watch

ROUNDING = 1e-10  # of a bound: the model adds up in another order
FEW_SETS = 16
MOST_CELLS = 4_000_000  # sets of halls times fills times periods, in one layer
MOST_WORK = 30_000_000  # steps between states times periods
MOST_PLACED = 3000  # whole sets of one size whose places are worked out


class Phasing(NamedTuple):
    bound_usd: float  # on every plan of the option
    opens: list[tuple[Fill, int]]  # the best halls found, each with its first period
    is_final: bool = False


class _Found(NamedTuple):
    usd: float
    bound_usd: float
    halls: Counts  # their fills' numbers
    times: list[int]


class _Sets(NamedTuple):
    """Of so many halls. Each comes from a smaller set by one or more steps."""

    halls: Counts  # by set, in order
    state: Counts
    usd: Table  # with these open by the start of each period, and at the end; without their places
    steps: Counts  # each has a set, its smaller one, and a fill


def phasings(
    option: Option, buildings: Buildings, book: FloorBook, watch: Watch, spans: Spans, enough: Callable[[], float]
) -> Iterator[Phasing]:
    """Ever better, as the floors that they use are surveyed. There is none where the states are too many."""
    watch.tick()
    if not (all_states := states(option, buildings)) or all_states.steps * len(option.periods) > MOST_WORK:
        return
    programme = _Programme(option, all_states, watch, spans)
    halls, opens, seen = np.zeros(0, int), programme.first_open, set[bytes]()
    while True:
        places, enough_usd = Places(option, all_states, book, opens), enough() + 2 * ROUNDING * abs(enough())
        if (least_usd := programme.price(places, places.additive(halls))) >= enough_usd:
            yield Phasing(_safe(least_usd), [], True)
            return
        found = programme.cheapest(math.inf, FEW_SETS)
        if is_final := found.halls.tobytes() in seen or not len(found.halls):  # the places' prices are settled
            wide = programme.cheapest(min(enough_usd, found.usd), MOST_CELLS // programme.opening_usd.size)
            found = (wide if len(wide.halls) else found)._replace(bound_usd=max(found.bound_usd, wide.bound_usd))
        seen.add((halls := found.halls).tobytes())
        fills, opens = [buildings.fills[hall] for hall in halls], min(found.times, default=opens)
        unsurveyed = buildings.unsurveyed(book, fills)
        yield Phasing(_safe(found.bound_usd), list(zip(fills, found.times, strict=True)), is_final and not unsurveyed)
        if is_final and not unsurveyed:
            return
        book.survey(unsurveyed)


def _safe(bound_usd: float) -> float:
    return bound_usd * (1 - math.copysign(ROUNDING, bound_usd))


class _Programme:
    def __init__(self, option: Option, all_states: States, watch: Watch, spans: Spans) -> None:
        self._states, self._watch = all_states, watch
        self.opening_usd, self._shut_usd = opening_usd(option, all_states), shut_usd(option)
        self._staying_usd = staying_usd(option, all_states)
        self._always_usd = always_usd(option) + lost_usd(option)
        self.first_open = int(
            np.argmax(np.isfinite(self.opening_usd).any(axis=0) & (self._staying_usd.min(axis=0) < self._shut_usd))
        )
        racks = np.array([fill.racks for fill in all_states.buildings.fills])
        own = {choice: span for choice, span in spans.items() if choice[0] == "halls"}
        counted = [(all_states.kind_of == kind) & (racks >= least) for _, kind, least in own]
        self._counted = np.array(counted, int).reshape(-1, len(racks)).T  # by fill and span
        self._least, self._most = np.array(list(own.values())).reshape(-1, 2).T

    def price(self, places: Places, additive: Additive) -> float:
        """The pass backward, which gives a first bound. Each layer's table ends in a row for "no such state"."""
        self._places, self._by_fill = places, additive.by_fill
        self._stay = [self._staying_usd[layer.totals] + places.open_usd for layer in self._states.layers]
        self._stay[0] = np.minimum(self._stay[0], self._shut_usd + places.shut_usd)
        periods, step_usd = len(self._shut_usd), self.opening_usd + additive.by_fill[:, None]
        self._left = [np.full((1, periods + 1), math.inf)]
        for layer, stay in zip(self._states.layers[::-1], self._stay[::-1], strict=True):
            self._watch.tick()
            usd = np.full((len(stay) + 1, periods + 1), math.inf)
            usd[:-1, :-1] = (self._left[0][layer.next, :-1] + step_usd[layer.fills]).min(axis=1, initial=math.inf)
            places_usd = sum(own[counts] for own, counts in zip(additive.by_count, layer.by_kind.T, strict=True))
            usd[:-1, -1] = np.where(layer.is_finished, places_usd, math.inf)
            for time in reversed(range(periods)):
                np.minimum(usd[:-1, time], stay[:, time] + usd[:-1, time + 1], out=usd[:-1, time])
            self._left.insert(0, usd)
        return float(self._always_usd + places.always_usd + self._left[0][0, 0])

    def cheapest(self, enough_usd: float, most_sets: int) -> _Found:
        """The pass forward, over the likeliest sets of each size. The bound covers those that it drops."""
        first_usd = self._always_usd + self._places.always_usd + np.cumsum([0, *self._stay[0][0]])
        each = [_Sets(np.zeros((1, 0), int), np.zeros(1, int), first_usd[None], np.zeros((3, 0), int))]
        best, best_usd, dropped_usd = None, enough_usd, math.inf
        for size, layer in enumerate(self._states.layers):
            sets = each[-1]
            so_far_usd = self._by_fill[sets.halls].sum(axis=1)
            counts = self._counted[sets.halls].sum(axis=1)
            ends_usd = sets.usd[:, -1] + so_far_usd + self._left[size][sets.state, -1]
            ends_usd[(counts < self._least).any(axis=1)] = math.inf
            for tried, number in enumerate(np.argsort(ends_usd, kind="stable")):
                if ends_usd[number] >= best_usd or tried >= min(most_sets, MOST_PLACED):
                    dropped_usd = min(dropped_usd, ends_usd[number])
                    break
                if (usd := sets.usd[number, -1] + self._places.usd(sets.halls[number])) < best_usd:
                    best, best_usd = (size, number), usd

            following = layer.next[sets.state]
            entered_usd = sets.usd[:, None, :-1] + self.opening_usd[layer.fills]
            bounds_usd = (entered_usd + self._left[size + 1][following, :-1]).min(axis=2, initial=math.inf)
            bounds_usd += so_far_usd[:, None] + self._by_fill[layer.fills]
            if len(self._most):
                bounds_usd[(counts[:, None] + self._counted[layer.fills] > self._most).any(axis=2)] = math.inf
            likely = np.flatnonzero(bounds_usd < best_usd)
            smaller, fill = np.unravel_index(
                likely[np.argsort(bounds_usd.ravel()[likely], kind="stable")], bounds_usd.shape
            )
            if not len(smaller):
                break
            halls = np.sort(np.column_stack([sets.halls[smaller], layer.fills[fill]]), axis=1)
            first, larger = _distinct(halls)
            if len(first) > most_sets:
                dropped_usd = min(dropped_usd, bounds_usd[smaller[first[most_sets]], fill[first[most_sets]]])
                first, (smaller, fill, larger) = (
                    first[:most_sets],
                    np.stack([smaller, fill, larger])[:, larger < most_sets],
                )
            state = following[smaller[first], fill[first]]
            usd = np.full((len(first), sets.usd.shape[1]), math.inf)
            np.minimum.at(usd[:, :-1], larger, entered_usd[smaller, fill])
            for time, stay_usd in enumerate(self._stay[size + 1][state].T):
                np.minimum(usd[:, time + 1], usd[:, time] + stay_usd, out=usd[:, time + 1])
            each.append(_Sets(halls[first], state, usd, np.stack([larger, smaller, layer.fills[fill]])))
            self._watch.tick()
        steps = list(self._traced(each, *best))[::-1] if best else []
        halls, times = np.array(sorted(steps), int).reshape(-1, 2).T
        return _Found(best_usd if best else math.inf, min(best_usd, dropped_usd), halls, times.tolist())

    def _traced(self, each: list[_Sets], size: int, number: int) -> Iterator[tuple[int, int]]:
        """Each hall's fill and first period, from the last back."""
        by = len(self._shut_usd)
        for at in range(size, 0, -1):
            _, smaller, fills = each[at].steps[:, each[at].steps[0] == number]
            stay_usd = np.cumsum([0, *self._stay[at][each[at].state[number], :by][::-1]])[::-1]
            usd = (each[at - 1].usd[smaller, :-1] + self.opening_usd[fills])[:, : by + 1]
            step, by = map(int, np.unravel_index((usd + stay_usd[: usd.shape[1]]).argmin(), usd.shape))
            number = smaller[step]
            yield fills[step], by


def _distinct(rows: Counts) -> tuple[Counts, Counts]:
    """The first of each that are equal, in their order, and each row's place among those."""
    kind = np.zeros(len(rows), int)
    for column in rows.T:
        if kind.max() > 2**40:
            kind = np.unique(kind, return_inverse=True)[1]
        kind = kind * (column.max() + 1) + column
    _, first, kind = np.unique(kind, return_index=True, return_inverse=True)
    return np.sort(first), np.argsort(np.argsort(first))[kind]
