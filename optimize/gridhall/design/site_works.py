"""An option's layout on its parcel, and the price of the site works that go with each use of it."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import shapely

from gridhall.design.blocks import Housing
from gridhall.design.machines import battery_containers, machine, substation_bay
from gridhall.design.option import Option
from gridhall.design.places import HallPlace, listed_place
from gridhall.design.tenancy import Engines
from gridhall.engineering.fabric.sizing import ceil_div
from gridhall.engineering.loads import Load
from gridhall.engineering.money.bill import Purchase, priced, total
from gridhall.engineering.power.substation import MainPlant
from gridhall.engineering.site import gate_point, given_gate, utility_point
from gridhall.equipment.catalog import STANDARD
from gridhall.equipment.site import SiteRules
from gridhall.geometry.site.annex import AnnexBrief
from gridhall.geometry.site.block import Block, Envelope
from gridhall.geometry.site.districts import District, lay_out_district
from gridhall.geometry.site.land import site_tiles, standing_buildings
from gridhall.geometry.site.layout import Annexes, Brief, SiteLayout, lay_out
from gridhall.geometry.site.machines import Box, Machine
from gridhall.geometry.site.network import Network, Piece, User, network
from gridhall.geometry.site.plots import Plot
from gridhall.geometry.site.service import service_roads
from gridhall.geometry.site.yards import Offices, Substation, yard_capacity
from gridhall.study.halls import placed


def most_load(option: Option) -> Load:
    """No plan draws more."""
    design = option.cluster
    hubs = design.spines(1).part.load * min(design.pods, option.most_halls)
    return design.least_load(design.racks, option.cores) + option.installed + hubs


def most_peak_kw(option: Option) -> float:
    return option.campus.peak_range_kw[1] or option.meter.peak_kw(most_load(option))


def most_main_steps(option: Option) -> int:
    return ceil_div(most_peak_kw(option), option.plants["main"].step_kw)


def engines(option: Option) -> Engines | None:
    """Those that may stand on its pads."""
    if option.site_data.tenancy:
        return option.site_data.tenancy.engines
    if not option.most_gas_steps:
        return None
    step_kw, peak_kw = option.campus.gas.step_kw, most_peak_kw(option)
    return Engines(
        option.campus.engine_kw, step_kw, int(min(ceil_div(peak_kw, step_kw), option.most_gas_steps)), peak_kw
    )


def substation(option: Option) -> Substation:
    catalog, plant = option.study.catalog, option.plants["main"]
    assert isinstance(plant, MainPlant)
    bay = substation_bay(catalog, plant.transformer_kva)
    return Substation(bay, plant.units(most_main_steps(option)), catalog.site_rules[STANDARD].line_bays)


def offices(option: Option) -> Offices | None:
    """By the compute racks alone. Buildings that stand already have their own."""
    catalog = option.study.catalog
    rules, it_mw = catalog.site_rules[STANDARD], sum(one.compute_kw for one in option.campus.clusters) / 1000
    areas_m2 = (
        rules.office_m2 + rules.office_m2_per_it_mw * it_mw,
        rules.parking_m2 + rules.parking_m2_per_it_mw * it_mw,
    )
    return None if option.site.halls else Offices(*areas_m2, catalog.block_rules[STANDARD].verge_m)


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


def plot_for(option: Option, envelopes: Collection[Envelope], beside_m: float = 0) -> Envelope:
    """With a verge all round. Whole metres let many designs share one layout."""
    verge_m = option.study.catalog.block_rules[STANDARD].verge_m
    sides_m = zip(map(max, zip(*envelopes, strict=True)), (2 * verge_m, verge_m + beside_m, verge_m), strict=True)
    return Envelope(*(float(math.ceil(side_m + more_m - 1e-9)) for side_m, more_m in sides_m))


def yard_pad(option: Option) -> Envelope:
    """The least pad: it holds a gas engine, or a battery container."""
    catalog = option.study.catalog
    machines = [machine(catalog, "site-battery", catalog.footprints["site-battery"].rating)]
    if engine_kw := gas.engine_kw if (gas := engines(option)) else option.campus.engine_kw:
        machines.append(machine(catalog, "gas-engine", engine_kw))
    half_m = max(one.width_m + one.clear_m for one in machines) / 2
    return Envelope(max(one.depth_m + one.clear_m for one in machines), half_m, half_m)


def laid_out(option: Option, pad: Envelope, pads: int, annexes: Mapping[str, AnnexBrief]) -> SiteLayout | None:
    """None where nothing is buildable."""
    own = tuple(annexes.get(name) for name, _ in _hearts(option))
    if district := _district(option):
        return lay_out_district(district, pad, pads, own)
    return lay_out(brief) if (brief := site_brief(option, pad, pads, own)) else None


def _district(option: Option) -> District | None:
    return option.site_data.tenancy.district if option.site_data.tenancy else None


def site_brief(option: Option, pad: Envelope, pads: int, annexes: Annexes = ()) -> Brief | None:
    site, catalog = option.site, option.study.catalog
    if not (tiles := site_tiles(site, given_gate(site))):
        return None
    buffer_m = catalog.site_rules[STANDARD].buffer_m if site.max_noise_dba is None else math.inf
    plain = offices(option)
    return Brief(
        tiles,
        max(catalog.buildings[STANDARD].road_m, catalog.site_rules[STANDARD].least_road_m),
        pad,
        pads,
        (substation(option).envelope,),
        (plain.envelope,) if plain else (),
        standing_buildings(site),
        annexes,
        gate_point(site),
        utility_point(site),
        buffer_m,
        site.parcel if given_gate(site) else None,
    )


def _hearts(option: Option) -> tuple[tuple[str, tuple[float, float]], ...]:
    places = sorted(map(listed_place, option.site.halls), key=lambda place: place.name)
    return tuple((one.name, placed(shapely.Point(one.room.heart), *one.frame).coords[0]) for one in places)


def site_network(option: Option, layout: SiteLayout, top: User | None) -> Network:
    district = _district(option)
    return network(layout, option.site.parcel, _hearts(option), top, district.common if district else None)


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
    def tenants(self) -> dict[str, "Tenant"]:
        return tenants(self.option, self.net.layout)

    def tenant_feeders(self, use: str, pad: int) -> Purchase:
        """A pad of engines or batteries is wired for as many as it could come to hold."""
        power, plot = self.option.cluster.power, self.net.layout.pads[pad]
        return power.campus_feeder_per_m * (power.campus_feeders(self.tenants[use].pad_kw) * self.feeder_m(plot))


@dataclass(frozen=True)
class Tenant:
    """Machines that take the pads after the halls'."""

    machine: Machine
    per_pad: int
    pad_kw: float
    most: int

    @property
    def most_pads(self) -> int:
        return ceil_div(self.most, self.per_pad)


def tenants(option: Option, layout: SiteLayout) -> dict[str, Tenant]:
    """Gas engines and batteries, where the option could have any."""
    catalog, peak_kw = option.study.catalog, option.meter.peak_kw(most_load(option))
    pad, found = layout.pads[0].envelope if layout.pads else layout.brief.pad, {}
    if gas := engines(option):
        per_pad = yard_capacity(engine := machine(catalog, "gas-engine", gas.engine_kw), pad)
        found["gas"] = Tenant(engine, per_pad, min(per_pad * gas.step_kw, gas.peak_kw), gas.most_steps + 1)
    if most := max(battery_containers(catalog, mix)[1] for mix in option.mixes):
        container = machine(catalog, "site-battery", kwh := catalog.footprints["site-battery"].rating)
        per_pad = yard_capacity(container, pad)
        pad_kw = min(per_pad * kwh / catalog.site_rules[STANDARD].battery_hours, peak_kw)
        found["battery"] = Tenant(container, per_pad, pad_kw, most)
    return found


def battery_pads(works: SiteWorks, mix: int) -> int:
    containers = battery_containers(works.option.study.catalog, works.option.mixes[mix])[1]
    return ceil_div(containers, works.tenants["battery"].per_pad) if containers else 0
