"""The tables of a study file that hold plain settings, with their defaults."""

from typing import Annotated, Literal

from pydantic import Field

from gridhall.equipment.entry import Frozen, NonNegative, Positive, Share
from gridhall.study.halls import HubX, HubY, RowsDeg
from gridhall.study.keys import about
from gridhall.study.months import Month
from gridhall.wording import quoted

CLEAR_SPAN_M = 28  # assumed
MAX_GPUS = 10_000_000
Survive = Literal["none", "feed", "substation"]
SURVIVE_LEVELS: tuple[Survive, ...] = ("none", "feed", "substation")


class DemandStep(Frozen):
    total_gpus: Annotated[int, about("the running total of reference GPUs, which never falls", ge=1, le=MAX_GPUS)]
    by: Annotated[Month, about('the month in which that total must be live, such as "2030-07"')]
    racks: Annotated[tuple[str, ...], about("the racks that may serve what this step adds", "`choices.racks`")] = ()


class Choices(Frozen):
    """The solver picks one of each. The reader fills a list that the study leaves out."""

    racks: Annotated[
        tuple[str, ...], about("the racks that the solver may pick from. A server's name offers all its racks")
    ] = ("gb300-nvl72",)
    switches: Annotated[tuple[str, ...], about("the fabric switches that it may pick from", "all")] = ()
    cooling: Annotated[tuple[str, ...], about("the cooling systems that it may pick from", "all")] = ()
    redundancy: Annotated[
        tuple[str, ...], about("the redundancy schemes for power plant that it may pick from", "all")
    ] = ()


class Workload(Frozen):
    kind: Annotated[Literal["training", "inference"], about("what the GPUs do")] = "training"
    power_utilisation: Annotated[
        float, about("mean draw over rated draw. It prices energy and never sizes plant", gt=0, le=1)
    ] = 0.8
    reference_gpu: Annotated[
        str | None,
        about(
            "the GPU in which demand, rent and outage prices are counted; required if racks differ in GPU",
            "the racks' GPU",
        ),
    ] = None


class Power(Frozen):
    survive: Annotated[Survive, about("the loss that utility supply must survive")] = "none"
    maintainable: Annotated[bool, about("require concurrent maintainability of power and cooling")] = False
    min_availability: Annotated[Share, about("the least share of the year that a rack has power")] = 0
    ups_minutes: Annotated[float, about("how long UPS batteries must last", gt=0, le=240)] = 5
    fuel_hours: Annotated[float, about("how long standby fuel must last", gt=0, le=720)] = 48
    max_engine_hours_per_year: Annotated[
        float, about("the most that standby generators may run while feeds are curtailed", ge=0, le=8760)
    ] = 100
    distribution: Annotated[
        str | None, about('the voltage at the racks, such as "415vac" or "800vdc"', "the rack's own")
    ] = None


class Fabric(Frozen):
    planes: Annotated[int, about("separate fabrics among which each NIC is split", ge=1, le=8)] = 1
    max_oversubscription: Annotated[float, about("the worst ratio, end to end: 2:1 at two tiers is 4", ge=1, le=64)] = (
        1.0
    )
    max_node_cable_m: Annotated[Positive, about("the longest route from a compute rack to its leaf")] = 30
    max_leaf_cable_m: Annotated[Positive, about("the longest route from leaf to spine")] = 100
    max_core_cable_m: Annotated[Positive, about("the longest route from spine to core")] = 2000
    rail_aligned: Annotated[bool, about("false also offers top-of-rack leaves")] = True


class NewHall(Frozen):
    length_m: Annotated[float | None, about("the length of each new hall", "sized to fit", gt=0, le=1000)] = None
    width_m: Annotated[float | None, about("its width", "sized to fit", gt=0, le=1000)] = None
    column_spacing_m: Annotated[
        float | None,
        about(
            "the column grid: at least 2, or 0 for a clear span",
            "15; none in a hall sized to fit, up to 28 m wide",
            ge=0,
            le=1000,
        ),
    ] = None
    yard_width_m: Annotated[float, about("extra open ground beside each new building", ge=0, le=1000)] = 0
    floor_kpa: Annotated[Positive, about("the load that a new floor bears")] = 20  # assumed: a slab on grade
    max_it_mw: Annotated[Positive, about("the most IT load in one new hall")] = 48
    max_lane_mw: Annotated[
        Positive | None, about("the most load on one lane's cooling loop, in listed halls too", "no limit")
    ] = None
    future_rack: Annotated[str | None, about("a rack that every hall must be able to take later")] = None
    rows_deg: Annotated[
        RowsDeg, about("the direction of the rows: 0 is along the hall, 90 across it", "solver's choice")
    ] = None
    hub_x_m: Annotated[
        HubX, about("a point that the hub must cover, along the hall from its corner", "solver's choice")
    ] = None
    hub_y_m: Annotated[HubY, about("the same point, across the hall", "solver's choice")] = None

    @property
    def drawn_m(self) -> tuple[float, float]:
        """Its size where the study gives one side only, or names a point in it."""
        return self.length_m or 60, self.width_m or 40

    def spacing_m(self, width_m: float) -> float:
        """Of the columns. Unless the study says otherwise, a narrow hall that is sized to its racks has none."""
        if self.column_spacing_m is not None:
            return self.column_spacing_m
        return 15 if self.length_m or self.width_m or width_m > CLEAR_SPAN_M else 0


class Economics(Frozen):
    discount_rate: Annotated[float, about("real, per year", ge=0, le=0.5)] = 0.08
    operating_years: Annotated[
        int, about("years costed, from the first demand date. All demand dates must fall inside", ge=1, le=50)
    ] = 6
    outage_usd_per_gpu_hour: Annotated[
        float, about("the price of a lost GPU-hour, against which redundancy is weighed", ge=0, le=1e7)
    ] = 4.0
    usd_per: Annotated[
        dict[str, Annotated[float, Field(gt=0, le=1000, strict=True)]], about("exchange rates, such as { EUR = 1.08 }")
    ] = {}


class Schedule(Frozen):
    """With this section, lead times bind."""

    commissioning_months: Annotated[
        int, about("from power and a finished building until racks can be installed", ge=0, le=60)
    ] = 0
    racks_per_month: Annotated[
        int | None, about("the most compute racks installed in a month", "no limit", ge=1, le=100_000)
    ] = None


class Late(Frozen):
    rent_usd_per_gpu_hour: Annotated[float, Field(ge=0, le=1e7)]
    latest: Month  # left out, the reader fills in the last month of operation


class Carbon(Frozen):
    usd_per_tonne: Annotated[float, about("a price on CO2", ge=0, le=1e6)] = 0
    max_tonnes_per_year: Annotated[NonNegative | None, about("a cap on CO2", "no limit")] = None


class Decision(Frozen):
    """A `[[pin]]` or `[[forbid]]`: a site, one of its feeds or halls, or a pod's place in a hall."""

    site: Annotated[str, about("the site; alone, it means the site itself")]
    feed: Annotated[str | None, about("one of its feeds")] = None
    hall: Annotated[str | None, about('one of its listed halls, or "H1", "H2" and so on for new ones')] = None
    x_m: Annotated[float | None, about("with hall and y_m, a pod's place in the hall's coordinates")] = None
    y_m: Annotated[float | None, about("the same point, along y")] = None

    @property
    def words(self) -> str:
        point = [f"the point ({self.x_m:g}, {self.y_m:g})"] if None not in (self.x_m, self.y_m) else []
        named = (("hall", self.hall), ("feed", self.feed), ("site", self.site))
        return " of ".join([*point, *(f"{kind} {quoted(name)}" for kind, name in named if name is not None)])
