"""What an option asks of its parcel, and the layout that answers it."""

import math
from collections.abc import Collection, Mapping

import shapely

from gridhall.design.machines import machine, substation_bay
from gridhall.design.option import Option
from gridhall.design.places import listed_place
from gridhall.design.tenancy import Engines
from gridhall.engineering.loads import Load
from gridhall.engineering.power.substation import MainPlant
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.site import gate_point, given_gate, utility_point
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.site.annex import AnnexBrief
from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.districts import District, lay_out_district
from gridhall.geometry.site.land import site_tiles, standing_buildings
from gridhall.geometry.site.layout import Annexes, Brief, SiteLayout, lay_out
from gridhall.geometry.site.network import Network, User, network
from gridhall.geometry.site.yards import Offices, Substation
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


def plot_for(option: Option, envelopes: Collection[Envelope], beside_m: float = 0) -> Envelope:
    """With a verge all round. Whole metres let many designs share one layout."""
    verge_m = option.study.catalog.block_rules[STANDARD].verge_m
    sides_m = zip(map(max, zip(*envelopes, strict=True)), (2 * verge_m, verge_m + beside_m, verge_m), strict=True)
    return Envelope(*(float(ceil_div(side_m + more_m)) for side_m, more_m in sides_m))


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
