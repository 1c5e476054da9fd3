"""One rack's power chain under one redundancy scheme, whatever the site."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import attrgetter

from gridhall.caches import Same, cached
from gridhall.engineering.money.bill import Purchase, merged
from gridhall.engineering.power.basis import Basis
from gridhall.engineering.power.blocks import BlockSet, shelf_devices, size_set
from gridhall.engineering.power.feeders import CampusFeeders
from gridhall.engineering.power.frames import Frame, frame_of, frames_of, ladders_of
from gridhall.engineering.power.plants import HousePlant, buildable, cheapest, house_plant_of
from gridhall.engineering.power.pricing import devices_bought, feeder_metre, installed, set_bought
from gridhall.engineering.power.reliability import planned_hours, plant_outages
from gridhall.engineering.power.sections import ConsumerRow, Draws, Section, SectionCutter, cut_evenly
from gridhall.engineering.power.substation import MainPlant, main_plants
from gridhall.engineering.power.wiring import wirings
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.study.schema import Requirements


@dataclass(frozen=True, eq=False)
class PowerGroup:
    """Sets of blocks. Their sections, read in order, hold the group's racks in order."""

    sets: tuple[BlockSet, ...]
    purchase: Purchase  # with feeders of the shortest length
    basis: Basis

    @cached_property
    def feeder_per_m(self) -> Purchase:
        """One more metre on all its busway feeders, installed."""
        return feeder_metre(self.basis, self.sets)


class PowerDesign:
    """It may use any rating in the catalogue. `framed` gives the design of one campus, with two sizes of block."""

    def __init__(self, study: Requirements, rack_name: str, redundancy: str) -> None:
        self.basis = basis = Basis(study, rack_name, redundancy)
        self.house_loss = basis.units["transformer"].loss(basis.scheme)
        self.critical_loss = basis.at_switchboard * (1 + self.house_loss) - 1
        self.main_loss = basis.units["main-transformer"].loss(basis.scheme)
        self.plant_outages = plant_outages(basis)
        self.planned_hours = planned_hours(basis)
        self._cutter = SectionCutter(basis)
        self.free = self  # with every rating
        self._framed: dict[tuple[tuple[Frame, Frame], float], PowerDesign] = {}
        self._set_kw = 0.0  # of racks, that a standard set is known to carry
        self._forget()

    def _forget(self) -> None:
        self._groups: dict[tuple[Draws, ...], PowerGroup] = {}
        self._sets: dict[tuple[Section, ...], tuple[BlockSet, Purchase]] = {}
        self._house_plants: dict[float, HousePlant] = {}
        self._main_plants: dict[tuple[float, float], MainPlant] = {}
        self._feeders: CampusFeeders | None = None

    def framed(self, rows: Sequence[ConsumerRow]) -> "PowerDesign":
        """With only the block that suits these rows, and a smaller one."""
        free = self.free
        sets = free.sized(rows).sets
        frames = frames_of(free.basis, sets)
        set_kw = max(sum(wired.section.kw for wired in one.sections) for one in sets)
        if (frames, set_kw) not in free._framed:
            design = free._framed[frames, set_kw] = copy(free)
            design._forget()
            design._set_kw = set_kw
            twin = next(one for (own, _), one in free._framed.items() if own == frames)
            if twin is design:
                design.basis = copy(free.basis)
                design.basis.ladders = ladders_of(free.basis, frames)
            else:  # they cut groups differently, but size the same sets
                design.basis, design._sets = twin.basis, twin._sets
            if all(frame_of(one) == frames[-1] for one in sets):
                design._groups[_draws(rows)] = free.sized(rows)
        return free._framed[frames, set_kw]

    def pods_per_group(self, pod_rows: Sequence[ConsumerRow], pods: int) -> int:
        """The number of pods to a group that costs least for each pod, with blocks of any size."""
        counts = range(1, max(min(pods, self.basis.rules.max_group_pods), 1) + 1)
        return min(counts, key=lambda count: round(self.free.group([*pod_rows] * count).usd / count, 2))

    def group(self, rows: Sequence[ConsumerRow]) -> Purchase:
        """Everything from the medium-voltage feeders down, for these rows."""
        return self.sized(rows).purchase

    @property
    def feeders(self) -> CampusFeeders:
        self._feeders = self._feeders or CampusFeeders(self.basis)
        return self._feeders

    def campus_feeders(self, hall_peak_kw: float) -> int:
        """The circuits from the substation to a hall that draws this at the meter, twins included."""
        return self.feeders.needed(hall_peak_kw) * self.feeders.circuits

    @property
    def campus_feeder_per_m(self) -> Purchase:
        """A metre of one circuit with its duct, installed."""
        return self.feeders.metre

    @property
    def campus_feeder_gear(self) -> Purchase:
        """The breakers of one circuit, installed."""
        return self.feeders.gear

    @cached_property
    def house_sizes(self) -> list[HousePlant]:
        """No house plant that a campus gets costs less for each kW than the best of these."""
        return buildable(self.basis, "generator", house_plant_of) if self is self.free else self.free.house_sizes

    @cached_property
    def main_sizes(self) -> list[MainPlant]:
        return main_plants(self.feeders) if self is self.free else self.free.main_sizes

    def house_plant(self, final_kw: float) -> HousePlant:
        if final_kw not in self._house_plants:
            self._house_plants[final_kw] = cheapest(self._own_house_sizes(), final_kw)
        return self._house_plants[final_kw]

    def _own_house_sizes(self) -> list[HousePlant]:
        """Each of the campus's generators at the most that it can carry."""
        if self is not self.free:
            with suppress(Unbuildable):
                return _largest_house_plants(self.basis)
        return self.house_sizes

    def main_plant(self, final_kw: float, most_kw: float) -> MainPlant:
        """For a campus that is likely to end near the first load, and cannot end above the second."""
        if (final_kw, most_kw) not in self._main_plants:
            self._main_plants[final_kw, most_kw] = cheapest(main_plants(self.feeders, final_kw, most_kw), final_kw)
        return self._main_plants[final_kw, most_kw]

    def sized(self, rows: Sequence[ConsumerRow]) -> PowerGroup:
        draws = _draws(rows)
        if draws not in self._groups:
            self._groups[draws] = self._size_group(draws) if draws else PowerGroup((), Purchase(), self.basis)
        return self._groups[draws]

    def _size_group(self, rows: tuple[Draws, ...]) -> PowerGroup:
        basis = self.basis
        compute_racks = sum(kind == "compute" for row in rows for kind, _ in row)
        if compute_racks and basis.distribution.dc and not basis.rack.busbar_v:
            message = f"{basis.rack_name} servers take AC, and power.distribution is {basis.distribution_name}"
            raise Unbuildable("supply-rule", message)
        if compute_racks and basis.settings.maintainable and basis.compute_inlets == 1:
            raise Unbuildable("maintainable", _why_not_maintainable(basis))
        if compute_racks and basis.sustained_share > 1:
            kw, rated_kw = basis.sustained_share * basis.rack.rated_kw, basis.rack.rated_kw
            message = (
                f"the workload holds a rack at {kw:,.1f} kW for {basis.protection.spike_s:g} s, and plant is sized for "
                f"its rated {rated_kw:g} kW; raise equipment.racks.{basis.rack_name}.rated_kw, "
                "and give the trace as rack_kw or as shares of that rating"
            )
            raise Unbuildable("workload-spike", message, kw - rated_kw)
        sets = self._split(rows)
        parts = [purchase for _, purchase in sets]
        if compute_racks:
            parts.append(devices_bought(basis, shelf_devices(basis), compute_racks))
        return PowerGroup(tuple(block_set for block_set, _ in sets), installed(basis, merged(parts)), basis)

    def _split(self, rows: tuple[Draws, ...]) -> list[tuple[BlockSet, Purchase]]:
        """The fewest sets that can be built. Shorter sections are tried when a block cannot carry even one."""
        basis = self.basis
        row_a = basis.rules.row_busway_a
        largest_set_kw = basis.ladders[basis.converter][-1] * basis.scheme.needed
        for limit_a in (row_a, *(amps for amps in reversed(basis.units["busway"].ratings) if amps < row_a)):
            cuts = {row: self._cutter.cut(row, limit_a) for row in dict.fromkeys(rows)}
            sections = tuple(section for row in rows for section in cuts[row])
            weights = [section.kw for section in sections]
            for count in range(min(int(sum(weights) / largest_set_kw) + 1, len(sections)), len(sections) + 1):
                ways = []
                for parts in self._cuts(weights, count):
                    with suppress(Unbuildable):
                        ways.append([self._cheapest_set(sections[part]) for part in parts])
                if ways:
                    return min(ways, key=lambda way: sum(purchase.usd for _, purchase in way))
        if self is not self.free:  # a switch rack that outgrows a small campus's blocks gets a size of its own
            return self.free._split(rows)
        # One rack to a set: what this raises is a proof.
        alone = [section for row in rows for draw in row for section in self._cutter.cut((draw,), 0)]
        return [self._cheapest_set((section,)) for section in alone]

    def _cuts(self, weights: Sequence[float], count: int) -> Iterator[list[slice]]:
        """Into even sets; and into full standard sets with one for the rest, which may be small."""
        yield (even := cut_evenly(weights, count))
        head = sum(kw <= (count - 1) * self._set_kw + 1e-6 for kw in accumulate(weights))
        if count > 1 and even[-1].start < head < len(weights):
            yield [*cut_evenly(weights[:head], count - 1), slice(head, len(weights))]

    def _cheapest_set(self, sections: tuple[Section, ...]) -> tuple[BlockSet, Purchase]:
        if sections not in self._sets:
            built, refusals = [], []
            for blocks in self._block_counts(sections):
                try:
                    block_set = size_set(self.basis, sections, blocks)
                    built.append((block_set, set_bought(self.basis, block_set)))
                except Unbuildable as refusal:
                    refusals.append(refusal)
            if not built:
                raise refusals[-1]
            self._sets[sections] = min(built, key=lambda option: option[1].usd)
        return self._sets[sections]

    def _block_counts(self, sections: tuple[Section, ...]) -> range:
        """A shared set of blocks of any size is built in full, unless it has too few sections to load them evenly."""
        basis, scheme = self.basis, self.basis.scheme
        most = scheme.needed + scheme.spares
        if scheme.arrangement != "shared":
            most = min(most, len(sections) + scheme.spares)
        elif self is self.free and len(sections) >= len(
            wirings("shared", most, max(2, *(one.inlets for one in sections)))
        ):
            return range(most, most + 1)
        carrying = sum(section.kw for section in sections) * basis.at_converter / basis.ladders[basis.converter][-1]
        return range(min(max(math.ceil(carrying - 1e-6), 1) + scheme.spares, most), most + 1)


@cached(1024)
def _largest_house_plants(basis: Basis) -> list[HousePlant]:
    plants = buildable(basis, "generator", house_plant_of)
    return list({plant.source.generator_kw: plant for plant in plants}.values())


def _why_not_maintainable(basis: Basis) -> str:
    rack, asked = (
        basis.rack,
        "power.maintainable asks that any one element can be taken out with no rack going dark, but",
    )
    if not basis.scheme.has_second_path:
        lacks = "each rack has one busway" if basis.scheme.spares else "no block has a spare"
        return f"{asked} {lacks}; offer 4N/3 or 2N in choices.redundancy"
    needs = f"{basis.rack_name} servers need {rack.supplies_needed} of their {rack.supplies} supplies"
    return f"{asked} {needs}, so cannot lose a busway; offer another rack"


def _draws(rows: Sequence[ConsumerRow]) -> tuple[Draws, ...]:
    return tuple(_row_draws(Same(row)) for row in rows if row)


@cached(4096)
def _row_draws(row: Same[ConsumerRow]) -> Draws:
    return tuple(map(attrgetter("kind", "rated_kw"), row.value))
