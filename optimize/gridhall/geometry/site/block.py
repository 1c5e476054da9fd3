"""A block is a hall with all that serves it. Its frame starts in the middle of the end at which ducts leave.

Outward from each long wall come a gallery, electrical rooms and a yard. The dock and stores are at the far end.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gridhall.equipment.site import BlockRules
from gridhall.geometry.site.machines import Box, Counted, Machine, Rows, Spot, in_rows, one_behind_another

Size = tuple[float, float]
SIDES = (1, -1)


@dataclass(frozen=True, eq=False)
class Bay:
    """One power block, from the gallery outward."""

    indoors: tuple[Machine, ...]
    outdoors: tuple[Machine, ...]

    @cached_property
    def width_m(self) -> float:
        return max(one.width_m + max(other.clear_m for other in own) for own in self._parts for one in own)

    @cached_property
    def stacks(self) -> list[tuple[list[float], float]]:
        return [one_behind_another(machines) for machines in self._parts]

    @property
    def _parts(self) -> tuple[tuple[Machine, ...], ...]:
        return self.indoors, self.outdoors


@dataclass(frozen=True)
class Contents:
    bays: tuple[Bay, ...]
    gallery: Counted
    roof: Counted

    @cached_property
    def bay_m(self) -> float:
        return max((bay.width_m for bay in set(self.bays)), default=1)


class Envelope(NamedTuple):
    """The ground that a block takes: from its end wall on, and to each side of its axis."""

    length_m: float
    above_m: float
    below_m: float

    def holds(self, other: "Envelope") -> bool:
        return all(own >= theirs - 1e-6 for own, theirs in zip(self, other, strict=True))


class Side(NamedTuple):
    """The distances from the axis at which each strip ends."""

    sign: int
    bays: tuple[Bay, ...]
    first_m: float  # where the bays start, along x
    gallery: Rows
    gallery_m: float
    rooms_m: float
    yard_m: float


def building_length_m(rules: BlockRules, hall_m: Size) -> float:
    return max(hall_m) + max(rules.least_support_m, round(rules.support_share * max(hall_m), 1))


def frontage_bays(rules: BlockRules, hall_m: Size, contents: Contents) -> int:
    return 2 * int(building_length_m(rules, hall_m) / contents.bay_m + 1e-9)


@dataclass(frozen=True, eq=False)
class Block:
    """With no hall, it is an annex that stands beside an existing one, or a wing of that."""

    rules: BlockRules
    contents: Contents
    hall_m: Size | None
    one_sided: bool
    whole: "Block | None" = None  # a wing is as deep as its whole annex, so wings never come to less

    @classmethod
    def around(cls, rules: BlockRules, contents: Contents, hall_m: Size) -> "Block":
        most = min(rules.one_side_bays, frontage_bays(rules, hall_m, contents) // 2)
        return cls(rules, contents, hall_m, len(contents.bays) <= most)

    @property
    def bay_m(self) -> float:
        return (self.whole or self).contents.bay_m

    @cached_property
    def hall_length_m(self) -> float:
        return max(self.hall_m) if self.hall_m else 0

    @cached_property
    def half_width_m(self) -> float:
        return min(self.hall_m) / 2 if self.hall_m else 0

    @cached_property
    def length_m(self) -> float:
        contents = self.contents
        bays_m = math.ceil(len(contents.bays) / (1 if self.one_sided else 2)) * self.bay_m
        widest_m = max((min(one[1:3]) + 2 * one.clear_m for one, _ in contents.gallery + contents.roof), default=0)
        return max(bays_m, widest_m, building_length_m(self.rules, self.hall_m) if self.hall_m else 0)

    @cached_property
    def sides(self) -> tuple[Side, ...]:
        return tuple(self._side(number, sign) for number, sign in enumerate(SIDES))

    def _side(self, number: int, sign: int) -> Side:
        """The two sides are dealt bays and air handlers in turn."""
        contents, shares = self.contents, 1 if self.one_sided else 2
        bays = contents.bays[number::shares] if number < shares else ()
        own = tuple(
            (one, (count + shares - 1 - number) // shares) for one, count in contents.gallery if number < shares
        )
        gallery = in_rows(own, self.hall_length_m if self._gallery_fits else self.length_m)
        gallery_m = self.half_width_m + gallery.depth_m + self.rules.corridor_m * bool(bays)
        gallery_m = max(gallery_m, self.whole.sides[number].gallery_m if self.whole else 0)
        kinds = set((self.whole or self).contents.bays if bays else ())
        rooms_m, yard_m = (max((bay.stacks[part][1] for bay in kinds), default=0) for part in (0, 1))
        first_m = max(0, self.hall_length_m - len(bays) * self.bay_m) / 2
        return Side(sign, bays, first_m, gallery, gallery_m, gallery_m + rooms_m, gallery_m + rooms_m + yard_m)

    @cached_property
    def _gallery_fits(self) -> bool:
        """Beside the hall alone."""
        return all(one.width_m + 2 * one.clear_m <= self.hall_length_m for one, _ in self.contents.gallery)

    @cached_property
    def building(self) -> list[Box]:
        """The hall with its galleries, and then each row of electrical rooms."""
        upper, lower = self.sides
        wings = [self.strip(side, side.gallery_m, side.rooms_m) for side in self.sides if side.bays]
        return [(0, -lower.gallery_m, self.length_m, upper.gallery_m), *wings]

    def strip(self, side: Side, inner_m: float, outer_m: float) -> Box:
        """Along a side's bays."""
        low_m, high_m = sorted((side.sign * inner_m, side.sign * outer_m))
        return side.first_m, low_m, side.first_m + len(side.bays) * self.bay_m, high_m

    @cached_property
    def gross_m2(self) -> float:
        return sum((high_x - low_x) * (high_y - low_y) for low_x, low_y, high_x, high_y in self.building)

    @cached_property
    def coolers(self) -> list[Rows]:
        """On each part of the roof, and last on the ground beyond a yard."""
        found, left = list[Rows](), self.contents.roof
        for low_x, low_y, high_x, high_y in self.building:
            found.append(in_rows(left, high_x - low_x, high_y - low_y, found[0].clear_m if found else 0))
            left = found[-1].left
        return [*found, in_rows(left, self.length_m)]

    @cached_property
    def cooler_yard(self) -> Box:
        side, rows = self._cooler_side, self.coolers[-1]
        low_m, high_m = sorted(side.sign * (side.yard_m + rows.clear_m / 2 + y_m) for y_m in (0, rows.depth_m))
        return 0, low_m, self.length_m, high_m

    @property
    def _cooler_side(self) -> Side:
        """An annex has its hall on the lower side, and keeps close to it."""
        return self.sides[1 if self.hall_m else 0]

    @cached_property
    def generators_m(self) -> float:
        """From the axis to the near end of the farthest."""
        each = (bay.stacks[1][0][-1] - bay.outdoors[-1].depth_m / 2 for bay in set(self.contents.bays))
        return self.sides[0].rooms_m + max(each, default=0)

    @cached_property
    def envelope(self) -> Envelope:
        return Envelope(self.length_m, max(self.sides[0].yard_m, self.cooler_yard[3]), max(0, -self.cooler_yard[1]))

    def bay_spots(self) -> Iterator[list[Spot]]:
        """For each bay of the contents in turn."""
        shares = 1 if self.one_sided else 2
        for number, bay in enumerate(self.contents.bays):
            side = self.sides[number % shares]
            x_m = side.first_m + (number // shares + 0.5) * self.bay_m
            parts = ((bay.indoors, side.gallery_m, "indoors"), (bay.outdoors, side.rooms_m, "ground"))
            yield [
                Spot(machine, x_m, side.sign * (from_m + depth_m), stands)  # type: ignore[arg-type]
                for (machines, from_m, stands), (depths_m, _) in zip(parts, bay.stacks, strict=True)
                for machine, depth_m in zip(machines, depths_m, strict=True)
            ]

    def cooling_spots(self) -> Iterator[Spot]:
        for side in self.sides:
            yield from side.gallery.spots(0, side.sign * self.half_width_m, side.sign, "indoors")
        for (low_x, low_y, _, _), rows in zip(self.building, self.coolers, strict=False):
            yield from rows.spots(low_x, low_y, 1, "roof")
        yield from self.coolers[-1].spots(0, min(self.cooler_yard[1::2], key=abs), self._cooler_side.sign, "ground")

    def bay_middles(self) -> list[tuple[float, float]]:
        """Of the inner wall of each electrical room, where its feeders start."""
        bay_m = self.bay_m
        return [
            (side.first_m + (number + 0.5) * bay_m, side.sign * side.gallery_m)
            for side in self.sides
            for number in range(len(side.bays))
        ]

    @cached_property
    def rooms_to_hall_m(self) -> float:
        """The mean way from an electrical room to the hall's wall."""
        length_m, half_m = self.hall_length_m, self.half_width_m
        ways_m = [math.hypot(max(0, x_m - length_m), abs(y_m) - half_m) for x_m, y_m in self.bay_middles()]
        return sum(ways_m) / max(1, len(ways_m))

    def rooms(self, letters: str = "AB") -> Iterator[tuple[str, Box]]:
        """All of the building but the hall, by name. Each side has a letter."""
        for side, letter in zip(self.sides, letters, strict=False):
            low_m, high_m = sorted((side.sign * self.half_width_m, side.sign * side.gallery_m))
            if high_m > low_m:
                yield f"gallery {letter}", (0, low_m, self.length_m, high_m)
            if side.bays:
                low_x, low_y, _, high_y = self.strip(side, side.gallery_m, side.rooms_m)
                for number in range(len(side.bays)):  # a room each, so that one fire takes one block
                    x_m = low_x + number * self.bay_m
                    yield f"electrical {letter}{number + 1}", (x_m, low_y, x_m + self.bay_m, high_y)
        if self.hall_m:
            dock_m = min(self.rules.dock_m / 2, self.half_width_m)
            yield "dock", (self.hall_length_m, -dock_m, self.length_m, dock_m)
            if dock_m < self.half_width_m:
                yield "stores", (self.hall_length_m, dock_m, self.length_m, self.half_width_m)
                yield "staging", (self.hall_length_m, -self.half_width_m, self.length_m, -dock_m)
