"""A plan's shapes at their true place on Earth, as layers in longitude and latitude."""

from collections.abc import Sequence

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from gridhall.exports.drawing.plane import rack_corners
from gridhall.exports.drawing.scene import Scene
from gridhall.exports.standing import site_table
from gridhall.plan.result import Plan
from gridhall.plan.shown import shown_plans
from gridhall.readers.gis.projection import STEP_M, cut_at_antimeridian
from gridhall.study.earth import EARTH
from gridhall.study.halls import is_far
from gridhall.study.sites import Site

CRS = "EPSG:4326"
DECIMALS = 9  # of a degree: a tenth of a millimetre
NOT_PLACED = "far off its parcel, so its place on Earth is unknown; give the hall x_m and y_m in the study"
LAND_LAYERS = {  # the uses of land.csv that each holds, and how it is measured
    "grounds": (["stormwater", "laydown", "reserved", "parking"], ["area_m2"]),
    "roads": (["road"], ["area_m2"]),
    "buildings": (["building"], ["area_m2"]),
    "rooms": (["room"], ["area_m2"]),
    "feeders": (["feeder", "utility"], ["length_m"]),
    "fences": (["fence"], ["length_m"]),
    "gates": (["gate"], []),
}
CAMPUS_LAYERS = (
    *("grounds", "roads", "yards", "buildings", "rooms", "pads", "halls"),
    *("ducts", "feeders", "fences", "gates", "equipment", "racks"),
)
MACHINE_COLUMNS = (
    *("site", "name", "kind", "serves", "stands", "rating"),
    *("width_m", "depth_m", "height_m", "clear_m", "sound_dba", "live"),
)
Shapes = Sequence[shapely.Geometry | None] | NDArray[np.object_]


def geo_layers(plan: Plan) -> dict[str, gpd.GeoDataFrame]:
    """Layers in EPSG:4326, in drawing order.

    `parcels`, `exclusions`, `buildable` and `sites` (points) cover every candidate. A result that holds a plan adds
    `grounds`, `roads`, `yards`, `buildings`, `rooms`, `pads`, `halls`, `ducts`, `feeders`, `fences`, `gates`,
    `equipment` and `racks`. A layer may have no rows.
    """
    layers = _candidate_layers(plan)
    campuses = [_campus_layers(part) for part in shown_plans(plan)] if plan.summary.campuses else []
    for name in campuses[0] if campuses else ():
        parts = [campus[name] for campus in campuses]
        layers[name] = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
    layers["sites"] = layers.pop("sites")
    return layers


def on_earth(shapes: Shapes, site: Site) -> NDArray[np.object_]:
    """From a site's frame to longitude and latitude. An empty shape becomes none."""

    def unproject(points: NDArray[np.float64]) -> NDArray[np.float64]:
        azimuth, metres = np.degrees(np.arctan2(*points.T)).tolist(), np.hypot(*points.T).tolist()
        lon, lat, _ = EARTH.fwd([site.lon] * len(points), [site.lat] * len(points), azimuth, metres)
        return np.column_stack([lon, lat]).round(DECIMALS)

    placed = shapely.transform(shapely.segmentize(np.array(shapes, dtype=object), STEP_M), unproject)
    west, _, east, _ = shapely.bounds(placed).T
    for index in np.flatnonzero(east - west > 180):
        placed[index] = cut_at_antimeridian(placed[index])
    placed[shapely.is_empty(placed)] = None
    return shapely.orient_polygons(placed)


def buildable_land(site: Site) -> shapely.Geometry:
    """In the site's frame: inside the setback, and clear of exclusions and listed halls."""
    taken = shapely.union_all([site.exclusions, *(hall.footprint for hall in site.halls)])
    return site.parcel.buffer(-site.setback_m, join_style="mitre").difference(taken)


def _layer(rows: pd.DataFrame, shapes: Shapes) -> gpd.GeoDataFrame:
    return gpd.GeoDataFrame(rows.reset_index(drop=True), geometry=gpd.GeoSeries(shapes, crs=CRS))


def _candidate_layers(plan: Plan) -> dict[str, gpd.GeoDataFrame]:
    by_name = {site.name: site for site in plan.study.sites}
    rows = site_table(plan)
    rows = rows[rows["site"].isin(by_name)].drop(columns=["lat", "lon"], errors="ignore")
    sites = [by_name[name] for name in rows["site"]]
    free = [buildable_land(site) for site in sites]
    placed = [
        on_earth([site.parcel, site.exclusions, land, shapely.Point(0, 0)], site)
        for site, land in zip(sites, free, strict=True)
    ]
    parcels, exclusions, buildable, points = np.array(placed, dtype=object).reshape(-1, 4).T
    rows = rows.assign(
        land_ha=[site.land_ha for site in sites],
        buildable_ha=[round(land.area / 10_000, 4) for land in free],
        boundary=["assumed square" if site.parcel_is_assumed else "given" for site in sites],
    )
    has_exclusions, has_land = shapely.is_geometry(exclusions), shapely.is_geometry(buildable)
    return {
        "parcels": _layer(rows, parcels),
        "exclusions": _layer(rows.loc[has_exclusions, ["site"]], exclusions[has_exclusions]),
        "buildable": _layer(rows.loc[has_land, ["site", "buildable_ha"]], buildable[has_land]),
        "sites": _layer(rows, points),
    }


def _campus_layers(plan: Plan) -> dict[str, gpd.GeoDataFrame]:
    scene, site = Scene(plan), plan.site
    layers = {name: _land_layer(scene, *LAND_LAYERS[name]) for name in LAND_LAYERS}
    land = scene.land.rename(columns={"name": "hall"})
    dated = ["live"] * scene.is_laid_out
    new = plan.tables["halls"].query("kind != 'listed'")["hall"]
    for name, rows, columns in (
        ("yards", land[land["use"].isin(scene.yards)], ["site", "use", "area_m2", *dated]),
        (
            "pads",
            land[land["use"].isin(["hall", "core-room"]) & land["hall"].isin(new)],
            ["site", "hall", "area_m2", *dated],
        ),
    ):
        layers[name] = _layer(rows[columns], on_earth(rows["shape"].to_numpy(object), site))
    halls = plan.tables["halls"].drop(columns=["x_m", "y_m", "rotation_deg", "entry_x_m", "entry_y_m"])
    layers["halls"] = _layer(
        halls.assign(note=[NOT_PLACED if hall in scene.far else "" for hall in scene.halls]),
        on_earth([None if hall in scene.far else hall.footprint for hall in scene.halls], site),
    )
    ducts = land[(land["use"] == "duct") & ~land["hall"].isin([hall.name for hall in scene.far])]
    routes = ducts["shape"].to_numpy(object)
    ducts = ducts[["site", "hall"]].assign(length_m=shapely.length(routes).round(3))
    layers["ducts"] = _layer(ducts, on_earth(routes, site))
    machines = scene.machines[[*MACHINE_COLUMNS, "shape"]]
    layers["equipment"] = _layer(machines.drop(columns="shape"), on_earth(machines["shape"].to_numpy(object), site))
    layers["racks"] = _rack_layer(scene)
    return {name: layers[name] for name in CAMPUS_LAYERS}


def _land_layer(scene: Scene, uses: Sequence[str], sizes: Sequence[str]) -> gpd.GeoDataFrame:
    rows = scene.rows(*uses)
    rows = rows[np.array([not is_far(shape, scene.parcel) for shape in rows["shape"]], dtype=bool)]
    shapes = rows["shape"].to_numpy(object)
    rows = rows.assign(length_m=shapely.length(shapes).round(3))
    return _layer(rows[["site", "use", "name", *sizes, "live"]], on_earth(shapes, scene.site))


def _rack_layer(scene: Scene) -> gpd.GeoDataFrame:
    rows, shapes = [], []
    for hall in scene.halls:
        # At 0 degrees the front faces -y, which is south, and bearings run clockwise.
        bearing_deg = (180 - hall.racks["rotation_deg"] - hall.frame.degrees).round(6) % 360
        rows.append(hall.racks.drop(columns=["x_m", "y_m", "rotation_deg"]).assign(front_bearing_deg=bearing_deg))
        footprints = shapely.polygons(hall.to_site(rack_corners(hall.racks)))
        shapes += [None] * len(footprints) if hall in scene.far else list(footprints)
    return _layer(pd.concat(rows), on_earth(shapes, scene.site))
