"""A site as the solver sees it, with the columns that fill it. Shapes are in metres; a limit of `None` is none."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import shapely
from pydantic import Field

from gridhall.equipment.entry import Frozen, NonNegative, Positive, Share
from gridhall.study.columns import NEVER, Column, Need
from gridhall.study.earth import EARTH
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.halls import FREE, ListedHall, Shape
from gridhall.study.months import Month
from gridhall.study.terms import Escalation, Term

Months = Annotated[int, Field(ge=0, le=600)]
Latitude = Annotated[float, Field(ge=-90, le=90)] | None
Longitude = Annotated[float, Field(ge=-180, le=180)] | None
_ASSUMED_GATE = FREE | {"if_absent": "the middle of the longest side"}
_AT_THE_GATE = FREE | {"if_absent": "by the gate"}
NOTHING = shapely.Polygon()
_TO_BUILD = Need("if the site builds no halls", lambda site: site.build_halls)
_OWN_PLANT = Need("in a colo", lambda site: not site.is_colo)
_WITH_NO_SHAPE = Need("with a shape")


class Site(Frozen):
    name: Annotated[str, Column("a unique name", aliases=("site_name", "name"), kind="name", name="site")]
    # The origin of the site's frame, in which x runs east and y north.
    lat: Annotated[float, Column("degrees north", "degrees", need=_WITH_NO_SHAPE, aliases=("latitude",))]
    lon: Annotated[float, Column("degrees east", "degrees", need=_WITH_NO_SHAPE, aliases=("longitude", "lng", "long"))]
    parcel: Shape
    parcel_is_assumed: bool = False  # a square of `land_ha`, for a site given as a point
    exclusions: Shape = NOTHING  # already grown by their setbacks
    land_ha: Annotated[
        float,
        Field(ge=0, le=1e6),
        Column(
            "all of it is paid for. A point gets a square of this area; a polygon's own area always counts",
            "ha",
            (0.01, 20_000),
            Need("with a polygon, or in a colo"),
        ),
    ]
    setback_m: Annotated[NonNegative, Column("kept clear inside the parcel's edge", "m", (0.5, 500), _TO_BUILD)] = 15
    land_usd_per_ha: Annotated[
        NonNegative,
        Column(
            "the price of the land",
            "$/ha",
            (1000, 1e8),
            Need("with no land, or in a colo", lambda site: site.land_ha != 0 and not site.is_colo),
        ),
    ] = 150_000
    energy_usd_per_mwh: Annotated[
        float,
        Field(ge=0, le=1e6),
        Column(
            "the price of grid energy, without demand charges",
            "$/MWh",
            (15, 500),
            plain=("electricity", "power"),
            in_place=("tariff", "prices"),
            if_absent="give `tariff` or `prices`",
        ),
    ]
    # Once read, each is a key of `Study.contracts`, whose energy rates are scaled to a mean of `energy_usd_per_mwh`.
    tariff: Annotated[str | None, Column("a URDB tariff as JSON, in place of that price", need=NEVER, kind="file")] = (
        None
    )
    prices: Annotated[
        str | None, Column("a table of hourly prices, in place of that price", need=NEVER, kind="file")
    ] = None
    energy_escalation: Annotated[
        Escalation,
        Column(
            "of that price: real, a year, from `start`",
            "share",
            (-0.1, 0.15),
            NEVER,
            plain=("energy escalation", "energy escalator", "power escalation", "power escalator"),
            takes=("escalator", "escalation", "electricity escalator"),
        ),
    ] = 0
    demand_usd_per_kw_month: Annotated[
        float, Field(ge=0, le=1e4), Column("the utility's demand charge", "$/kW-month", (0.1, 60))
    ] = 0
    co2_kg_per_mwh: Annotated[
        Annotated[float, Field(ge=0, le=5000)] | None,  # none: unknown, and not needed
        Column(
            "of grid energy",
            "kg/MWh",
            (2, 1300),
            Need("with no carbon price or cap; CO2 is then unknown", lambda site: site.counts_carbon),
            kind="number",
        ),
    ] = 350
    ppa_share: Annotated[Share, Column("of grid energy, bought under a long-term agreement", "share")] = 0
    ppa_usd_per_mwh: Annotated[
        float,
        Field(ge=0, le=1e6),
        Column(
            "the agreement's price",
            "$/MWh",
            (10, 500),
            Need("with no share", lambda site: site.ppa_share > 0),
            has_default=False,  # 0 would make the agreed share free
        ),
    ] = 0
    ppa_co2_kg_per_mwh: Annotated[
        float,
        Field(ge=0, le=5000),
        Column(
            "the agreement's CO2",
            "kg/MWh",
            (2, 1300),
            Need("with no share, or no carbon price or cap", lambda site: site.ppa_share > 0 and site.counts_carbon),
        ),
    ] = 0
    water_m3_per_day: Annotated[
        NonNegative | None,
        Column(
            "the most water that the site may draw",
            "m3/day",
            (5, 300_000),
            Need("in a colo, or if no chosen cooling uses water", lambda site: site.may_use_water),
        ),
    ] = None
    water_usd_per_m3: Annotated[
        float,
        Field(ge=0, le=1e4),
        Column(
            "the price of water",
            "$/m3",
            (0.02, 30),
            Need("the same, or with no water", lambda site: site.may_use_water and site.water_m3_per_day != 0),
        ),
    ] = 1.5
    permit_months: Annotated[Months, Column("from `start`", "months", (1, 72))] = 6
    construction_months: Annotated[Months, Column("after the permit", "months", (4, 72), _TO_BUILD)] = 18
    fit_out_months: Annotated[
        Months,
        Column(
            "takes the place of construction in a listed hall",
            "months",
            (1, 48),
            Need("with no listed hall", lambda site: site.has_listed_halls),
        ),
    ] = 6
    build_cost_factor: Annotated[
        float, Field(gt=0, le=100), Column("scales what is built on site", "share", (0.3, 4), _OWN_PLANT)
    ] = 1
    sales_tax_rate: Annotated[
        Share, Column("a share: 0.08 or 8%", "share", (0.001, 0.3), plain=("sales and use tax",))
    ] = 0
    property_tax_rate: Annotated[
        Share, Column("each year, on the price of all that is in use", "share", (0.00001, 0.06))
    ] = 0
    it_assessed_shares: Annotated[
        tuple[Share, ...],
        Column(
            "of IT's price, taxed in each year of its age; the last holds on",
            "share",
            need=NEVER,
            if_absent="the full price, for good",
            kind="shares",
            takes=("assessed share", "assessment ratio", "depreciation schedule"),
        ),
    ] = ()
    property_tax_abatement: Annotated[
        Share,
        Column(
            "the share of property tax that is waived",
            "share",
            need=NEVER,
            plain=("property tax abatement",),
            takes=("abatement", "tax abatement"),
        ),
    ] = 0
    property_tax_abatement_years: Annotated[
        Annotated[float, Field(ge=0, le=100)] | None,
        Column(
            "for how long, from the first month of operation",
            "years",
            need=NEVER,
            aliases=("abatement_years",),
            if_absent="for good",
            kind="number",
        ),
    ] = None
    sales_tax_exempt_until: Annotated[
        Month | None,
        Column("what is first used up to this month pays no sales tax", need=NEVER, kind="date", whole_month=True),
    ] = None
    fibre_km: Annotated[
        float,
        Field(ge=0, le=20_000),
        Column(
            "to the nearest fibre route",
            "km",
            (0.001, 500),
            Need("with a fibre layer, or in a colo", _OWN_PLANT.holds),
            aliases=("fiber_km",),
        ),
    ] = 0
    weather: Annotated[  # once read, a key of `Study.weather`
        str | None, Column("an EPW weather file", need=NEVER, if_absent="a standard year", kind="file")
    ] = None
    max_swing_mw: Annotated[
        NonNegative | None, Column("the utility's limit on swings in load", "MW", (0.01, 10_000))
    ] = None
    max_ramp_mw_per_min: Annotated[
        Positive | None, Column("its limit on how fast load changes", "MW/min", (0.01, 10_000))
    ] = None
    onsite_gas_mw: Annotated[
        NonNegative | None,
        Column("the most gas plant that may be installed, spares included", "MW", (0.5, 10_000), _OWN_PLANT),
    ] = 0
    gas_usd_per_mmbtu: Annotated[
        float,
        Field(ge=0, le=1e4),
        Column(
            "the price of gas",
            "$/MMBtu",
            (1, 60),
            Need("with no gas", lambda site: site.onsite_gas_mw != 0),
            plain=("natural gas",),
        ),
    ] = 4.5
    max_noise_dba: Annotated[
        Annotated[float, Field(ge=0, le=200)] | None,
        Column(
            "the most noise from coolers and gas engines at the boundary",
            "dBA",
            (35, 90),
            _OWN_PLANT,
            aliases=("noise_limit",),
        ),
    ] = None
    reserved_ha: Annotated[
        float,
        Field(ge=0, le=1e6),
        Column("buildable land that is kept free for growth", "ha", need=NEVER, plain=("reserved", "reserved land")),
    ] = 0
    gate_lat: Annotated[
        Latitude, Column("a point by the gate", "degrees", aliases=("gate_latitude",), **_ASSUMED_GATE)
    ] = None
    gate_lon: Annotated[
        Longitude, Column("the same, east", "degrees", aliases=("gate_longitude", "gate_long"), **_ASSUMED_GATE)
    ] = None
    utility_lat: Annotated[
        Latitude, Column("where the utility's line arrives", "degrees", aliases=("utility_latitude",), **_AT_THE_GATE)
    ] = None
    utility_lon: Annotated[
        Longitude, Column("the same, east", "degrees", aliases=("utility_longitude", "utility_long"), **_AT_THE_GATE)
    ] = None
    build_halls: Annotated[
        bool, Column("whether new halls may be built", need=NEVER, if_absent="yes, unless the site has listed halls")
    ] = True
    feeds: tuple[Feed, ...] = ()
    halls: tuple[ListedHall, ...] = ()
    terms: tuple[Term, ...] = ()
    notes: tuple[tuple[str, str], ...] = ()  # the table's other columns, kept as text

    @property
    def is_colo(self) -> bool:
        """A site's halls are all colo or none is, and a colo builds no halls."""
        return any(hall.service == "colo" for hall in self.halls)


def site_point(site: Site, lat: float, lon: float) -> shapely.Point:
    """In the site's frame."""
    azimuth, _, metres = EARTH.inv(site.lon, site.lat, lon, lat)
    return shapely.Point(metres * math.sin(math.radians(azimuth)), metres * math.cos(math.radians(azimuth)))


def with_steps(site: Site, change: Callable[[FeedStep], dict[str, Any]], only: Feed | None = None) -> Site:
    """The site with `change(step)`, a mapping of fields, laid over each step of its feeds."""
    feeds = [
        feed.model_copy(update={"steps": tuple(step.model_copy(update=change(step)) for step in feed.steps)})
        if only in (None, feed)
        else feed
        for feed in site.feeds
    ]
    return site.model_copy(update={"feeds": tuple(feeds)})


def delayed(site: Site, months: int, only: Feed | None = None) -> Site:
    return with_steps(site, lambda step: {"ready": step.ready + months}, only)


class IncompleteSite(Frozen):
    """A site set aside for a blank cell that the run needs."""

    name: str
    reason: str
