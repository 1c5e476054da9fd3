"""The sheets of one campus, in order, each with its title block."""

from collections.abc import Iterable, Sequence

import shapely

from gridhall.equipment.catalog import STANDARD
from gridhall.exports.devices.names import natural
from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import NOTE
from gridhall.exports.drawing.marks import Bounds, Frame
from gridhall.exports.drawing.measures import Measures
from gridhall.exports.drawing.plane import bounds_of, padded
from gridhall.exports.drawing.scene import PlannedHall, Scene
from gridhall.exports.drawing.sheets.block_sheets import plot_sheets
from gridhall.exports.drawing.sheets.sheet import Sheet, View, field_of, fitting_scale
from gridhall.exports.drawing.sheets.title_block import TitleBlock
from gridhall.exports.drawing.subjects import elevations, one_line
from gridhall.exports.drawing.subjects.grounds import draw_from_above, draw_phases
from gridhall.exports.drawing.subjects.hall import draw_hall_in_detail
from gridhall.exports.drawing.subjects.notes import place_lines
from gridhall.exports.drawing.subjects.site import NAMES_AND_SIZES, draw_land, draw_works
from gridhall.exports.drawing.subjects.site_names import draw_names
from gridhall.exports.drawing.tiles import Tile, schedule, tiled
from gridhall.exports.names import safe_name
from gridhall.exports.palette import RACKS
from gridhall.exports.site_facts import site_facts
from gridhall.plan.result import Plan
from gridhall.wording import counted

MARGIN_MM = 30  # for dimensions and bubbles
YARD_NOTES = (
    "Dimensions are those of the smallest rectangle round the parcel or a building.",
    "A yard is an area of the right size. Its equipment, roads and clearances are not laid out.",
)
COLO_NOTE = "Only the leased halls are shown. Their building, plant and roads are the landlord's."
SITE_NOTES = (
    "Sheet C-101 gives the size of the smallest rectangle round the parcel, and the A sheets that of each block.",
    "Machines on the ground and on roofs are shown. Those indoors are on the A sheets.",
    "The ground is taken as flat. Grading, kerb radii and drains are not designed.",
    "No land is set aside for truck aprons, a gatehouse, a second entrance, or tanks of fire or cooling water.",
    "One feeder line stands for all the circuits on that route, spares too. It ends at the edge of a block's plot.",
    "Ducts are the centre lines of their trenches. A mark such as x2 is the number of ducts in one.",
    "The utility line shows only where the supply arrives, for all feeds. Its route and easement are not designed.",
)
PHASE_NOTES = [
    "Buildings, shared yards and outdoor machines have the colour of the month in which each is first used.",
    "Roads, fence, pond, feeders and ducts come with the first phase of their cluster.",
]


class DrawingSet:
    def __init__(self, plan: Plan, measures: Measures) -> None:
        self.plan, self.measures, self.scene = plan, measures, Scene(plan)
        self.stem = safe_name(plan.campus.site)
        self.site = SitePlans(self.scene, measures, plan.site.is_colo)
        halls = sorted(self.scene.halls, key=lambda hall: (hall.kind == "core-room", natural(hall.name)))
        hall_sheets = [hall_sheet(plan, hall, measures, f"T-1{n:02}") for n, hall in enumerate(halls, 1)]
        racks = elevations.elevation_tiles(plan, measures, measures.scales[0])
        sheets = [
            *self.site.sheets,
            *plot_sheets(self.scene, halls, self.site.land, measures),
            *(
                ()
                if plan.site.is_colo
                else self._tiled("E-6", "One-line diagram", one_line.one_line_tiles(plan), one_line.NOTES)
            ),
            *hall_sheets,
            *self._tiled("T-2", "Rack elevations", racks, elevations.NOTES, measures.scales[0]),
        ]
        self.sheets = [*self._covers(sheets), *sheets]
        block = TitleBlock(plan, self.scene, measures)
        for place, sheet in enumerate(self.sheets, 1):
            block.draw(sheet, place, len(self.sheets))

    def _tiled(
        self, series: str, title: str, tiles: Iterable[Tile], notes: list[str], scale: int | None = None
    ) -> list[Sheet]:
        left, bottom, right, top = field_of(self.measures)
        return [
            Sheet(f"{series}{number:02}", title, scale, notes=notes, paper=page.canvas.placed(Frame(left, top)))
            for number, page in enumerate(tiled(tiles, right - left, top - bottom), 1)
        ]

    def _covers(self, sheets: Sequence[Sheet]) -> list[Sheet]:
        left, _, right, _ = field_of(self.measures)
        banner = Canvas()
        banner.text(NOTE, self.plan.campus.site, (10, -26), 16, "left", room=right - left - 20)
        banner.text(NOTE, self.plan.summary.name, (10, -48), 7, "left", room=right - left - 20)
        index = [
            (sheet.number, sheet.title, self.measures.scale_text(sheet.scale) if sheet.scale else "")
            for sheet in sheets
        ]
        halls = [
            (row.hall, row.kind, f"{row.area_m2:,.0f}", str(row.pods), f"{row.it_mw:,.2f}", row.live)
            for row in sorted(self.plan.tables["halls"].itertuples(), key=lambda row: natural(row.hall))
        ]
        counts = self.plan.tables["racks"].value_counts(["kind", "model", "width_m", "depth_m"], sort=False)
        racks = [
            (RACKS[kind].label, model, self.measures.length(width_m), self.measures.length(depth_m), f"{count:,}")
            for (kind, model, width_m, depth_m), count in counts.items()
        ]
        tiles = [
            Tile(banner, right - left, 60),
            *schedule("SHEETS", {"Number": 28, "Title": 100, "Scale": 60}, index),
            *schedule(
                "HALLS" if self.scene.is_laid_out else "BUILDINGS",
                {"Name": 50, "Kind": 32, "Area, m²": 28, "Pods": 20, "IT, MW": 26, "Opens": 28},
                halls,
            ),
            *schedule("RACKS", {"Kind": 46, "Model": 60, "Width": 30, "Depth": 30, "Count": 24}, racks),
            *schedule("SITE", {"Figure": 70, "Value": 36, "Note": 84}, site_facts(self.plan)),
        ]
        notes = [
            *place_lines(self.scene, self.measures),
            "The sheets show the finished campus. Each rack's month is in racks.csv.",
        ]
        return self._tiled("G-0", "Index and schedules", tiles, notes)


class SitePlans:
    def __init__(self, scene: Scene, measures: Measures, is_colo: bool = False) -> None:
        measures = measures.finer() if scene.is_laid_out else measures
        parcel_m, works_m = _boxed([scene.parcel, *scene.works]), _boxed(scene.works or [scene.parcel])
        scale, close_scale = (fitting_scale(measures, bounds_m, MARGIN_MM) for bounds_m in (parcel_m, works_m))
        enlarged = close_scale <= 0.7 * scale  # or a second sheet gains too little
        self.land = draw_land(scene, scale / 1000)
        mm = (close_scale if enlarged else scale) / 1000
        parcel_m, works_m = padded(parcel_m, MARGIN_MM * self.land.mm), padded(works_m, MARGIN_MM * mm)
        self.works = draw_from_above(scene, mm) if scene.is_laid_out else draw_works(scene, mm)
        plain_notes = (YARD_NOTES[0], COLO_NOTE) if is_colo else YARD_NOTES
        notes = [*place_lines(scene, measures), *(SITE_NOTES if scene.is_laid_out else plain_notes)]
        land, is_named = self.land.without("C-PROP-DIMS"), scene.is_laid_out or not enlarged
        whole = self.land + (self.works if is_named else self.works.without(NAMES_AND_SIZES))
        see = [] if is_named else ["Buildings and yards are named on sheet C-401."]
        self.sheets = [Sheet("C-101", "Site plan", scale, _named(scene, whole, parcel_m), notes + see)]
        if scene.is_laid_out and scene.phases[1:]:
            view = _named(scene, draw_phases(scene, mm) + land, works_m if enlarged else parcel_m)
            self.sheets.append(
                Sheet("C-102", "Phasing plan", round(1000 * mm), view._replace(on_paper=("",)), PHASE_NOTES)
            )
        if enlarged:
            view = _named(scene, self.works + land, works_m)
            self.sheets.append(Sheet("C-401", "Buildings and yards", close_scale, view, notes))


def _named(scene: Scene, canvas: Canvas, bounds_m: Bounds) -> View:
    """Each sheet of a laid-out site has names of its own, which suit its scale."""
    if not scene.is_laid_out:
        return View(canvas.within(bounds_m), bounds_m)
    names = draw_names(scene, canvas.mm, bounds_m, canvas.marks)
    return View((canvas + names).within(bounds_m), bounds_m, on_paper=(NAMES_AND_SIZES,))


def hall_sheet(plan: Plan, hall: PlannedHall, measures: Measures, number: str) -> Sheet:
    bounds_m, rules, length = _boxed([hall.outline]), plan.study.catalog.floor[STANDARD], measures.length
    scale, row = fitting_scale(measures, bounds_m, MARGIN_MM), plan.tables["halls"].set_index("hall").loc[hall.name]
    notes = [
        f"{counted(len(hall.racks), 'rack')}, {counted(int(row.pods), 'pod')}, {hall.racks.gpus.sum():,} GPUs and "
        f"{row.it_mw:,.2f} MW of IT. The building opens in {row.live}."
        + f" It belongs to cluster {row.cluster}."
        * bool(plan.campus.clusters[1:]),
        "The solid bar on a rack is its front. Its label is the last part of its name in racks.csv.",
        f"Cold aisles are at least {length(rules.cold_aisle_m)}, hot aisles {length(rules.hot_aisle_m)}, "
        f"and exit aisles {length(rules.exit_aisle_m)}.",
        "Cables were measured along the middle of the trays, whose width is assumed.",
        "Busways and pipes show what serves what. Their offsets are diagrammatic.",
        f"The hall's origin is at x {hall.frame.x:,.3f} m, y {hall.frame.y:,.3f} m on the site, "
        f"turned {round(hall.frame.degrees, 3) % 360:g} degrees counter-clockwise.",
    ]
    canvas = draw_hall_in_detail(plan, hall, scale / 1000, measures)
    view = View(canvas, padded(bounds_m, MARGIN_MM * canvas.mm), hall, hall.frame, canvas, marked=hall)
    return Sheet(number, hall.title, scale, view, notes)


def _boxed(shapes: list[shapely.Geometry]) -> Bounds:
    """With the rectangles that their dimensions follow."""
    return bounds_of([shapely.oriented_envelope(shape) for shape in shapes])
