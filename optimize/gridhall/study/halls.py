"""A hall in an existing building and the racks that stand in it, with the columns that fill them."""

import math
from typing import Annotated, Any, Literal

import shapely
from pydantic import Field, PlainSerializer, PlainValidator
from shapely import affinity

from gridhall.equipment.entry import Frozen, NonNegative, Positive, Share
from gridhall.study.columns import NEVER, Column, Need
from gridhall.study.limits import MAX_HALL_M2
from gridhall.study.months import Month

Shape = Annotated[
    Any,
    PlainValidator(lambda value: value if isinstance(value, shapely.Geometry) else shapely.from_wkt(value)),
    PlainSerializer(lambda shape: shapely.to_wkt(shape, rounding_precision=-1), when_used="json"),
]
Coordinate = Annotated[float, Field(ge=-1e8, le=1e8)]  # a drawing may use national grid coordinates
Degrees = Annotated[float, Field(ge=-360, le=360)]
# What the planner may fix on a floor: columns of a listed hall, and keys of `[hall]` for the new ones.
FREE: dict[str, Any] = {"need": NEVER, "if_absent": "the solver's choice", "kind": "number"}
RowsDeg = Annotated[Degrees | None, Column("the rows' direction, counter-clockwise from x", "degrees", **FREE)]
HubX = Annotated[Coordinate | None, Column("a point that the hub covers, in the drawing's metres", "m", **FREE)]
HubY = Annotated[Coordinate | None, Column("the same, along y", "m", **FREE)]


def placed(shape: shapely.Geometry, x_m: float, y_m: float, rotation_deg: float) -> shapely.Geometry:
    """Carries a shape out of its own frame: turns it about the origin, then shifts it."""
    return affinity.translate(affinity.rotate(shape, rotation_deg, origin=(0, 0)), x_m, y_m)


class InstalledRack(Frozen):
    """A rack that stands in a listed hall already. It draws power and gives heat, and serves no demand."""

    name: Annotated[str, Column("its name", kind="name", name="rack")]
    x_m: Annotated[Coordinate, Column("its centre, in the drawing's coordinates, in metres", "m")]
    y_m: Annotated[Coordinate, Column("the same, along y", "m")]
    width_m: Annotated[Positive, Column("along x, before it is turned", "m", (0.3, 5))] = 0.6
    depth_m: Annotated[Positive, Column("along y, before it is turned", "m", (0.3, 5))] = 1.2
    rotation_deg: Annotated[Degrees, Column("counter-clockwise", "degrees")] = 0
    rated_kw: Annotated[NonNegative, Column("its rated draw", "kW", (0.5, 1000))]
    liquid_share: Annotated[Share, Column("of its heat that goes to liquid", "share")] = 0

    @property
    def footprint(self) -> shapely.Polygon:
        """In the hall's frame."""
        upright = shapely.box(-self.width_m / 2, -self.depth_m / 2, self.width_m / 2, self.depth_m / 2)
        return placed(upright, self.x_m, self.y_m, self.rotation_deg)


class HallDrawing(Frozen):
    """Where a listed hall's shapes are read from. A study keeps only the shapes."""

    drawing: Annotated[str, Column("a DXF or GIS file", kind="file", in_place=("area_m2",), if_absent="give `area_m2`")]
    area_m2: Annotated[
        Annotated[float, Field(ge=20, le=MAX_HALL_M2)] | None,
        Column(
            "of its floor, in place of a drawing: a clear rectangle is assumed",
            "m2",
            (100, 50_000),
            NEVER,
            plain=("area", "floor area", "white space"),
            kind="number",
        ),
    ] = None
    outline_layer: Annotated[
        str | None, Column("the layer of the walls", need=NEVER, if_absent="the layers are listed for you to choose")
    ] = None
    obstacle_layers: Annotated[
        str, Column("columns and rooms; separate layers with `|`. With none, other layers get a warning", need=NEVER)
    ] = ""
    door_layers: Annotated[str, Column("doors that stay clear", need=NEVER)] = ""
    units: Annotated[
        str | None, Column("such as `m`, `mm` or `in`", need=NEVER, if_absent="as the drawing declares")
    ] = None
    pick: Annotated[
        str | None,
        Column("`x y`, a point inside the hall in drawing units, where the layer encloses several", need=NEVER),
    ] = None


class ListedHall(Frozen):
    """A hall in an existing building, in its drawing's own coordinates."""

    name: Annotated[str, Column("its name", kind="name", name="hall")]
    outline: Shape  # one polygon; holes are allowed
    obstacles: tuple[Shape, ...] = ()  # polygons: columns, inner walls, rooms
    doors: tuple[Shape, ...] = ()  # polygons that stay clear
    floor_kpa: Annotated[
        Positive,
        Column(
            "the load that its floor bears",
            "kPa",
            (2, 100),
            Need("without a drawing"),
            if_absent="12, or without a drawing `hall.floor_kpa`",
        ),
    ] = 12
    max_it_mw: Annotated[NonNegative | None, Column("the most IT load that it takes", "MW", (0.05, 500))] = None
    ready: Annotated[
        Month | None,
        Column("the hall is not used before this month", if_absent="after the permit and fit-out", kind="date"),
    ] = None
    lease_usd_per_month: Annotated[
        NonNegative,
        Column(
            "the rent of the whole hall",
            "$/month",
            (1000, 1e8),
            Need("with a rent by the kW", lambda hall: not hall.lease_usd_per_kw_month),
            plain=("rent",),
        ),
    ] = 0
    lease_usd_per_kw_month: Annotated[
        float,
        Field(ge=0, le=1e4),
        Column("rent on the live, rated IT load", "$/kW-month", (5, 600), NEVER, plain=("rent",)),
    ] = 0
    service: Annotated[
        Literal["shell", "colo"],
        Column(
            "`colo`: the landlord's power, cooling, staff and land come with the lease",
            need=NEVER,
            spellings={"colo": "colocation, turnkey", "shell": "powered shell"},
        ),
    ] = "shell"
    max_rack_kw: Annotated[NonNegative | None, Column("the most that one rack may draw", "kW", (3, 2000), NEVER)] = None
    cooling: Annotated[
        str | None,
        Column("the one cooling that it offers", need=NEVER, if_absent="any of `choices.cooling`", kind="name"),
    ] = None
    redundancy: Annotated[
        str | None,
        Column("the scheme of a colo's plant", need=NEVER, if_absent="any of `choices.redundancy`", kind="name"),
    ] = None
    outline_is_assumed: bool = False  # a rectangle of `area_m2`, for a hall without a drawing
    x_m: Annotated[
        Coordinate, Column("places the drawing on the site: turn about its origin, then shift", "m", need=NEVER)
    ] = 0
    y_m: Annotated[Coordinate, Column("the shift to the north", "m", need=NEVER)] = 0
    rotation_deg: Annotated[Degrees, Column("the turn, counter-clockwise", "degrees", need=NEVER)] = 0
    rows_deg: RowsDeg = None
    hub_x_m: HubX = None
    hub_y_m: HubY = None
    installed: tuple[InstalledRack, ...] = ()

    @property
    def footprint(self) -> shapely.Polygon:
        """In the site's frame."""
        return placed(self.outline, self.x_m, self.y_m, self.rotation_deg)


def is_far(footprint: shapely.Geometry, parcel: shapely.Geometry) -> bool:
    """A listed hall drawn in map coordinates may lie thousands of kilometres from the site's origin."""
    return bool(footprint.distance(parcel) > math.sqrt(parcel.area))
