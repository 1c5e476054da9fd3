"""Whether listed halls stand apart and on their parcel, and installed racks inside them."""

from collections.abc import Iterator, Sequence
from typing import Any

import shapely

from gridhall.readers.tables.filling import Filler
from gridhall.readers.tables.rows import Row
from gridhall.study.halls import InstalledRack, ListedHall, is_far
from gridhall.study.sites import Site
from gridhall.wording import listed, quoted

_TOLERANCE_M = 0.01  # surveyed positions are rounded
_SHARED_WALL_M = 0.005  # halls may overlap by twice this, for rounding in their offsets


def overlap_faults(site_name: str, halls: Sequence[ListedHall]) -> Iterator[str]:
    """One line for each pair of halls that stand on the same ground. Sharing a wall is fine."""
    floors = [hall.footprint for hall in halls]
    cores = shapely.buffer(floors, -_SHARED_WALL_M, join_style="mitre")
    tree = shapely.STRtree(cores)
    for first, core in enumerate(cores):
        for second in sorted(other for other in tree.query(core, predicate="intersects") if other > first):
            yield (
                f"site {site_name}: halls {halls[first].name} and {halls[second].name} overlap by "
                f"{floors[first].intersection(floors[second]).area:,.1f} m². "
                "Set them apart with `x_m`, `y_m` and `rotation_deg`, or give each its own `pick`."
            )


def misplaced_halls(site: Site) -> Iterator[str]:
    """A listed hall is used wherever it stands. One in map coordinates lies far from the yards and any new hall."""
    if site.parcel.is_empty:
        return
    floors = [(hall, hall.footprint) for hall in site.halls]
    far = [(hall, floor) for hall, floor in floors if is_far(floor, site.parcel)]
    if far:
        centre = shapely.GeometryCollection([floor for _, floor in far]).centroid
        yield (
            f"site {quoted(site.name)}: hall {listed((quoted(hall.name) for hall, _ in far), 5)} is drawn "
            f"{centre.distance(site.parcel) / 1000:,.1f} km off the parcel, and cables to other buildings are measured "
            f"from there; adding {-centre.x:.0f} to x_m and {-centre.y:.0f} to y_m brings it to the parcel's middle"
        )
        return
    for hall, floor in floors:
        off_m2 = 0 if site.parcel_is_assumed else floor.difference(site.parcel).area
        for area_m2, where in (
            (off_m2, "off the parcel"),
            (floor.intersection(site.exclusions).area, "on excluded land"),
        ):
            if area_m2 >= 1:
                yield (
                    f"site {quoted(site.name)}: {area_m2:,.0f} m² of hall {quoted(hall.name)} lie {where}, and it is "
                    "used all the same; check its x_m, y_m and rotation_deg, or forbid it"
                )


def check_rack_places(placed: list[tuple[Row, InstalledRack]], outline: Any, filler: Filler) -> None:
    floor = outline.buffer(_TOLERANCE_M)
    shapely.prepare(floor)
    footprints = [rack.footprint for _, rack in placed]
    west, south, east, north = outline.bounds
    for (row, rack), footprint in zip(placed, footprints, strict=True):
        if not floor.covers(footprint):
            filler.fault(
                f"{row.place}: rack {quoted(rack.name)} at ({rack.x_m:g}, {rack.y_m:g}) is not wholly inside its hall, "
                f"which spans x {west:g} to {east:g} and y {south:g} to {north:g}; give its centre in the drawing's "
                "coordinates, in metres"
            )
    cores = shapely.buffer(footprints, -_TOLERANCE_M, join_style="mitre")
    tree = shapely.STRtree(cores)
    for index, (row, rack) in enumerate(placed):
        if filler.findings.full:  # racks all on one spot would take quadratic time
            break
        if (first := min(tree.query(cores[index], predicate="intersects"), default=index)) < index:
            filler.fault(
                f"{row.place}: rack {quoted(rack.name)} overlaps rack {quoted(placed[first][1].name)}; "
                "check x_m, y_m, width_m, depth_m and rotation_deg"
            )
