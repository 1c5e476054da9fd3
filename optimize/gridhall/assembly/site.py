"""What a plan puts on its parcel: its blocks, the pads of its gas engines and batteries, and its site works."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import shapely

from gridhall.assembly.rollout import BuiltHall, roll_out
from gridhall.design.blocks import Housing
from gridhall.design.places import HallPlace
from gridhall.design.site_works import SiteWorks, battery_pads
from gridhall.engineering.loads import Load
from gridhall.engineering.money.bill import Purchase, total
from gridhall.engineering.rounding import ceil_div
from gridhall.geometry.site.block import Block
from gridhall.geometry.site.network import Piece, User
from gridhall.geometry.site.plots import Plot
from gridhall.model.decisions import Decisions, Stage
from gridhall.plan.clusters import CLUSTER_NAMES


@dataclass(frozen=True)
class BuiltBlock:
    place: HallPlace
    housing: Housing
    stands: list[tuple[Block, Plot]]  # one, or those of an annex's wings
    live: int

    @property
    def plot(self) -> Plot:
        return self.stands[0][1]

    @property
    def added_load(self) -> Load:
        """Beyond that of installed racks, whose plant stands already."""
        return self.housing.load + self.housing.standing.load * -1 if self.housing.standing else self.housing.load


@dataclass(frozen=True, eq=False)
class BuiltSite:
    """Of one cluster, or of a campus. A campus of one cluster is both; one of several has only what they share."""

    decisions: Decisions
    name: str = CLUSTER_NAMES[0]  # of the cluster
    shared: "BuiltSite | None" = None  # the campus, where it is one cluster of several

    @property
    def campus(self) -> "BuiltSite":
        return self.shared or self

    @cached_property
    def clusters(self) -> list["BuiltSite"]:
        each = zip(self.decisions.clusters, CLUSTER_NAMES, strict=False)
        return [BuiltSite(own, name, self) for own, name in each] or [self]

    @property
    def parts(self) -> list["BuiltSite"]:
        return [self, *self.clusters] if self.decisions.clusters else [self]

    @cached_property
    def halls(self) -> Sequence[BuiltHall]:
        return roll_out(self.decisions)

    @property
    def works(self) -> SiteWorks:
        assert self.decisions.buildings.works, "an option without a layout is refused before it is solved"
        return self.decisions.buildings.works

    @cached_property
    def opened(self) -> int:
        return self.month_of(lambda stage: stage.opened)

    def month_of(self, holds: Callable[[Stage], object]) -> int:
        """The first in which this holds."""
        stages = zip(self.decisions.option.periods, self.decisions.stages, strict=True)
        return next(period.start for period, stage in stages if holds(stage))

    @cached_property
    def bought(self) -> list[BuiltBlock]:
        """A listed hall may come twice: for its installed racks as the campus opens, and then for its new ones."""
        if self.decisions.option.site.is_colo:
            return []
        found = [(place, housing, self.opened) for place, housing in self.decisions.buildings.from_the_start.items()]
        found += [(hall.place, hall.kind.housings[hall.fill], hall.live) for hall in self.halls]
        return [BuiltBlock(place, one, self.works.stands(place.user, one), live) for place, one, live in found]

    @cached_property
    def blocks(self) -> list[BuiltBlock]:
        """As they end up, each from the month in which it is begun."""
        first = {block.place.name: block.live for block in reversed(self.bought)}
        return list({block.place.name: replace(block, live=first[block.place.name]) for block in self.bought}.values())

    @cached_property
    def gas_engines(self) -> int:
        steps = self.campus.decisions.stages[-1].plant_steps.get("gas", 0)
        return steps + 1 if steps and "gas" in self.works.pad_plants else 0

    @cached_property
    def yards(self) -> dict[str, list[int]]:
        """The pads of gas engines, and of batteries."""
        if self.decisions.clusters:
            return {}
        works, taken = self.works, {block.place.user for block in self.blocks}
        left = (pad for pad in self.decisions.buildings.open_pads if pad not in taken)
        gas = ceil_div(self.gas_engines, works.pad_plants["gas"].per_pad) if self.gas_engines else 0
        return {"gas": list(islice(left, gas)), "battery": list(islice(left, battery_pads(works, self.decisions.mix)))}

    @cached_property
    def users(self) -> set[User]:
        own = (self.works.users(block.place.user, block.housing) for block in self.bought)
        return set[User]().union(*own, *self.yards.values())

    @cached_property
    def fence(self) -> shapely.Geometry:
        return self.works.net.fence(max((one + 1 for one in self.users if isinstance(one, int)), default=0)).boundary

    @cached_property
    def pieces(self) -> list[Piece]:
        return list(self.works.used(self.users))

    @property
    def purchase(self) -> Purchase:
        if self.decisions.option.site.is_colo:
            return Purchase()
        works = self.works
        parts = [works.pieces[piece] for piece in self.pieces]
        parts += [part * amount for block in self.bought for part, amount in works.joining(block.place, block.housing)]
        return total([*parts, *(works.pad_feeders(use, pad) for use, pads in self.yards.items() for pad in pads)])
