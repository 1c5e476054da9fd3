"""Pictures of what was understood of each drawing and parcel, to be looked at before a plan is trusted."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import shapely

from gridhall.errors import InputError
from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import BLACK, PENS, Pen, rack_pen
from gridhall.exports.drawing.marks import Bounds
from gridhall.exports.drawing.plane import bounds_of
from gridhall.exports.names import safe_names
from gridhall.readers.dxf.units import size_text
from gridhall.readers.gis.shapes import as_array
from gridhall.study.halls import ListedHall, is_far
from gridhall.study.schema import Study
from gridhall.study.sites import Site
from gridhall.wording import listed

MAX_PREVIEWS = 100
MOST_HALL_LABELS = 40
FREE_LAND = PENS["C-PROP-SBCK"]._replace(fill="#cde8cf")


class Preview(NamedTuple):
    title: str
    canvas: Canvas
    legend: list[Pen]  # also of what was looked for and not found
    bounds_m: Bounds
    axes: tuple[str, str]

    def show(self, pen: Pen, about: str, shapes: Iterable[shapely.Geometry]) -> None:
        self.legend.append(pen._replace(about=about))
        self.canvas.shapes(pen, shapes)


def hall_preview(site: Site, hall: ListedHall) -> Preview:
    racks, kw = [rack.footprint for rack in hall.installed], sum(rack.rated_kw for rack in hall.installed)
    blocked_m2 = shapely.area(shapely.intersection(as_array(hall.obstacles), hall.outline)).sum()
    title = f"{_shown(site.name)}, hall {_shown(hall.name)}\n{size_text(hall.outline)} m, {hall.outline.area:,.0f} m²"
    axes = "x in the drawing, m", "y in the drawing, m"
    preview = Preview(title, Canvas(), [], bounds_of([hall.outline, *racks]), axes)
    preview.show(PENS["A-WALL"], "floor", [hall.outline])
    preview.show(PENS["S-COLS"], f"obstacles: {len(hall.obstacles):,} ({blocked_m2:,.1f} m²)", hall.obstacles)
    preview.show(PENS["A-DOOR-CLER"], f"doors kept clear: {len(hall.doors):,}", hall.doors)
    preview.show(rack_pen("installed")._replace(colour=BLACK), f"installed racks: {len(racks):,} ({kw:,.0f} kW)", racks)
    return preview


def site_preview(site: Site) -> Preview:
    free = site.parcel.buffer(-site.setback_m).difference(site.exclusions)
    excluded_ha = site.parcel.intersection(site.exclusions).area / 10_000
    floors = [hall.footprint for hall in site.halls]
    near = [floor for floor in floors if not is_far(floor, site.parcel)]
    shape = "an assumed square" if site.parcel_is_assumed else f"{size_text(site.parcel)} m"
    title = f"{_shown(site.name)}\n{shape}, {site.parcel.area / 10_000:,.1f} ha, at {site.lat:.5f}, {site.lon:.5f}"
    if far := len(floors) - len(near):
        title += f"; listed halls far off the parcel: {far}"
    preview = Preview(title, Canvas(), [], bounds_of([site.parcel, *near]), ("east, m", "north, m"))
    preview.show(PENS["C-PROP-LINE"], f"parcel, with its {site.setback_m:g} m setback", [site.parcel])
    preview.show(FREE_LAND, f"free land: {free.area / 10_000:,.1f} ha", [free])
    preview.show(PENS["C-PROP-EXCL"], f"excluded: {excluded_ha:,.1f} ha", [site.exclusions])
    preview.show(PENS["C-BLDG-OTLN"], f"listed halls: {len(floors):,}", floors)
    for hall, floor in zip(site.halls[:MOST_HALL_LABELS], floors, strict=False):
        preview.canvas.text(PENS["C-ANNO-TEXT"], _shown(hall.name), floor.representative_point().coords[0], 1)
    return preview


def _shown(name: str) -> str:
    return " ".join(name.split())[:50]


def preview_subjects(study: Study, sites: Sequence[str] | None = None) -> list[tuple[Site, ListedHall | None]]:
    """Each listed hall, then each site with a real parcel or exclusions. A pinned site comes before all others."""
    known = [site.name for site in study.sites]
    if unknown := sorted(set(sites or ()) - set(known)):
        raise InputError(f"There is no site {listed(unknown)} to preview. The sites are {listed(known, 30)}.")
    chosen = [site for site in study.sites if sites is None or site.name in sites]
    subjects: list[tuple[Site, ListedHall | None]] = [(site, hall) for site in chosen for hall in site.halls]
    subjects += [(site, None) for site in chosen if not site.parcel_is_assumed or not site.exclusions.is_empty]
    pinned = {pin.site for pin in study.pins}
    return sorted(subjects, key=lambda subject: subject[0].name not in pinned)


def write_previews(study: Study, folder: Path, sites: Sequence[str] | None = None) -> list[Path]:
    """A PNG for each subject; `MAX_PREVIEWS` at most."""
    from gridhall.exports.drawing.backends.png import png_figure  # matplotlib is slow to load

    subjects = preview_subjects(study, sites)
    # A tab, which is never part of a file name, keeps site "A" with hall "B C" apart from site "A B" with hall "C".
    names = [f"hall {site.name}\t{hall.name}" if hall else f"site {site.name}" for site, hall in subjects]
    stems = safe_names(names[:MAX_PREVIEWS])
    paths = []
    for name, (site, hall) in zip(names[:MAX_PREVIEWS], subjects, strict=False):
        folder.mkdir(parents=True, exist_ok=True)
        paths.append(folder / f"{stems[name]}.png")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            png_figure(*(hall_preview(site, hall) if hall else site_preview(site))).savefig(paths[-1], dpi=120)
    return paths
