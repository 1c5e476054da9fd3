"""Cuts rows into busway sections, and rates each section's tap-offs, feeder and busway."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise

from gridhall.engineering.power.basis import Basis
from gridhall.engineering.power.devices import Device, rate_breaker, rate_fuse, settings_a
from gridhall.engineering.unbuildable import Unbuildable

DC_POLES = 2  # with an earthed midpoint, both poles are live


@dataclass(frozen=True)
class Consumer:
    """A rack as the power chain sees it."""

    name: str
    kind: str  # compute, leaf, spine, core, cdu, storage or frontend
    rated_kw: float


ConsumerRow = tuple[Consumer, ...]
Draws = tuple[tuple[str, float], ...]  # the kind and kW of each rack: all that sizing depends on


@dataclass(frozen=True, eq=False)
class Section:
    """Neighbouring racks under the same busways. Each rack draws evenly from those that are live."""

    draws: Draws
    inlets: int  # busways
    kw: float
    compute_kw: float
    taps: tuple[Device, ...]  # on each busway, one for each kind of rack
    feeder: Device
    busway_a: float


def worst_share(inlets: int) -> float:
    """Of a rack's draw, on one inlet, after another is lost."""
    return 1 / max(inlets - 1, 1)


def cut_evenly(weights: Sequence[float], parts: int) -> list[slice]:
    """Cuts a sequence into `parts` runs, none empty, each as near as it can be to an equal share of what is left."""
    ends = list(accumulate(weights, initial=0.0))
    cuts = [0]
    for left in range(parts, 1, -1):
        target = ends[cuts[-1]] + (ends[-1] - ends[cuts[-1]]) / left
        _, cut = min((abs(ends[end] - target), end) for end in range(cuts[-1] + 1, len(weights) - left + 2))
        cuts.append(cut)
    return [slice(start, end) for start, end in pairwise([*cuts, len(weights)])]


class SectionCutter:
    def __init__(self, basis: Basis) -> None:
        self.basis = basis
        self._sections: dict[tuple[Draws, int], Section] = {}
        self.cut = cache(self._cut)

    def _cut(self, row: Draws, limit_a: float) -> list[Section]:
        """The fewest even sections whose busways stay within the limit, or within what one rack alone needs."""
        basis = self.basis
        inlets = basis.compute_inlets if any(kind == "compute" for kind, _ in row) else basis.other_inlets
        limit_a = max(limit_a, *(self._section((draw,), inlets).busway_a for draw in dict.fromkeys(row)))
        weights = [kw for _, kw in row]
        need_a = basis.distribution.amps(sum(weights) * worst_share(inlets)) * basis.protection.continuous_factor
        for parts in range(max(int(need_a / limit_a), 1), len(row)):
            try:
                sections = [self._section(row[part], inlets) for part in cut_evenly(weights, parts)]
            except Unbuildable:
                continue
            if all(section.busway_a <= limit_a for section in sections):
                return sections
        return [self._section((draw,), inlets) for draw in row]

    def _section(self, draws: Draws, inlets: int) -> Section:
        if (draws, inlets) not in self._sections:
            share = worst_share(inlets)
            taps = []
            for kind in sorted({kind for kind, _ in draws}):
                alike = [kw for other, kw in draws if other == kind]
                kw = max(alike) * share
                tap = self._rate("tap-off", kw, kw if kind == "compute" else 0)
                taps.append(tap._replace(count=len(alike), serves=kind))
            kw = sum(kw for _, kw in draws)
            compute_kw = sum(kw for kind, kw in draws if kind == "compute")
            feeder = self._rate("busway", kw * share, compute_kw * share, max(taps, key=lambda tap: tap.rating_a))
            busway_a = self.basis.size("busway", feeder.rating_a)
            self._sections[draws, inlets] = Section(draws, inlets, kw, compute_kw, tuple(taps), feeder, busway_a)
        return self._sections[draws, inlets]

    def _rate(self, role: str, kw: float, compute_kw: float, below: Device | None = None) -> Device:
        basis, line = self.basis, self.basis.distribution
        load_a, spike_a = line.amps(kw), line.amps(kw + compute_kw * basis.spike_share)
        if line.dc:
            return rate_fuse(basis, role, line.max_volts, DC_POLES, load_a, spike_a, below.rating_a if below else 0)
        return rate_breaker(basis, role, line.max_volts, load_a, spike_a, settings_a(below) if below else (0, 0))
