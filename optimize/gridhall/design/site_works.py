"""The price of the site works that go with each use of an option's layout."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gridhall.design.blocks import Housing
from gridhall.design.machines import battery_containers
from gridhall.design.option import Option
from gridhall.design.pad_plant import PadPlant, pad_plants
from gridhall.design.places import HallPlace
from gridhall.design.site_brief import offices
from gridhall.engineering.money.bill import Purchase, priced, total
from gridhall.engineering.rounding import ceil_div
from gridhall.equipment.catalog import STANDARD
from gridhall.equipment.site import SiteRules
from gridhall.geometry.site.block import Block
from gridhall.geometry.site.machines import Box
from gridhall.geometry.site.network import Network, Piece, User
from gridhall.geometry.site.plots import Plot
from gridhall.geometry.site.service import service_roads


def office_works(option: Option) -> Purchase:
    if not (plain := offices(option)):
        return Purchase()
    lines = [
        ("offices", plain.office_m2, "m2", "office_usd_per_m2"),
        ("parking", plain.parking_m2, "m2", "parking_usd_per_m2"),
    ]
    return _built(option.study.catalog.site_rules[STANDARD], lines)


def _built(rules: SiteRules, lines: Sequence[tuple[str, float, str, str]]) -> Purchase:
    return total(priced("building", item, amount, unit, rules, price) for item, amount, unit, price in lines)


@dataclass(frozen=True, eq=False)
class SiteWorks:
    """The campus buys them all as it opens."""

    option: Option
    net: Network
    pads: int  # that a plan could reach

    @property
    def rules(self) -> SiteRules:
        return self.option.study.catalog.site_rules[STANDARD]

    @cached_property
    def pieces(self) -> dict[Piece, Purchase]:
        """In a district, without those that every plan needs, which are the campus's."""
        return {
            piece: self._bought(piece) for piece in self.net.pieces(self.pads) if piece.users or not self.net.common
        }

    def used(self, users: Collection[User]) -> Iterator[Piece]:
        last = max((user for user in users if isinstance(user, int)), default=-1)
        for piece in self.pieces:
            if not piece.users or any(one <= last if isinstance(one, int) else one in users for one in piece.users):
                yield piece

    def pond_m2(self, piece: Piece) -> float:
        return self.rules.pond_share * (piece.road_m2 + piece.plots_m2)

    @property
    def free_land_m2(self) -> float:
        """For plots, roads and the pond, which is rounded up to whole tiles as reserved land is."""
        tiles = self.net.campus.layout.tiles
        return (
            tiles.area_m2
            - (1 + len(self.option.campus.clusters)) * tiles.size_m**2
            - self.option.site.reserved_ha * 10_000
        )

    def _bought(self, piece: Piece) -> Purchase:
        lines = [
            ("roads", piece.road_m2, "m2", "road_usd_per_m2"),
            ("stormwater pond", self.pond_m2(piece), "m2", "pond_usd_per_m2"),
            ("fence", piece.fence_m, "m", "fence_usd_per_m"),
        ]
        return _built(self.rules, lines) + (Purchase() if piece.users else office_works(self.option))

    def stands(self, user: User, housing: Housing) -> list[tuple[Block, Plot]]:
        return list(zip(housing.blocks, self.net.plots(user), strict=False))

    def users(self, user: User, housing: Housing) -> list[User]:
        return self.net.users(user)[: len(housing.blocks)]

    def service_roads(self, block: Block, plot: Plot) -> list[Box]:
        return service_roads(block, plot.envelope, self.net.layout.brief.road_m, self.rules.hose_m)

    def feeder_m(self, *plots: Plot) -> float:
        return feeder.length if plots and (feeder := self.net.feeder(*plots)) else 0

    def joining(self, place: HallPlace, housing: Housing) -> list[tuple[Purchase, float]]:
        """What a block needs for standing just there: its feeders, ducts and service road."""
        roads = [road for stand in self.stands(place.user, housing) for road in self.service_roads(*stand)]
        feeders_m, had_m = (self._feeders_m(place.user, one) if one else 0 for one in (housing, housing.standing))
        return [
            (self.option.cluster.power.campus_feeder_per_m, max(0, feeders_m - had_m)),
            (self.trench_m, sum(duct.length for duct in place.ducts)),
            (self._a_square_metre_of_road, sum((road[2] - road[0]) * (road[3] - road[1]) for road in roads)),
        ]

    def _feeders_m(self, user: User, housing: Housing) -> float:
        """Every circuit passes every wing."""
        return housing.feeders * self.feeder_m(*(plot for _, plot in self.stands(user, housing)))

    @cached_property
    def trench_m(self) -> Purchase:
        return priced("building", "trench with its first duct", 1, "m", self.rules, "trench_usd_per_m")

    @cached_property
    def _a_square_metre_of_road(self) -> Purchase:
        return priced("building", "roads", 1, "m2", self.rules, "road_usd_per_m2")

    @cached_property
    def pad_plants(self) -> dict[str, PadPlant]:
        return pad_plants(self.option, self.net.layout)

    def pad_feeders(self, use: str, pad: int) -> Purchase:
        """A pad of engines or batteries is wired for as many as it could come to hold."""
        power, plot = self.option.cluster.power, self.net.layout.pads[pad]
        return power.campus_feeder_per_m * (power.campus_feeders(self.pad_plants[use].pad_kw) * self.feeder_m(plot))


def battery_pads(works: SiteWorks, mix: int) -> int:
    containers = battery_containers(works.option.study.catalog, works.option.mixes[mix])[1]
    return ceil_div(containers, works.pad_plants["battery"].per_pad) if containers else 0
