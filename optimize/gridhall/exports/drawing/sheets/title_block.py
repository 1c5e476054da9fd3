"""A sheet's border and caption, and the strip down its right side: legend, notes, key plan and title block."""

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import LEGEND, NOTE, PENS, TITLE
from gridhall.exports.drawing.marks import Circle, Frame, Polyline
from gridhall.exports.drawing.measures import Measures
from gridhall.exports.drawing.plane import bounds_of
from gridhall.exports.drawing.rack_blocks import fingerprint
from gridhall.exports.drawing.scene import PlannedHall, Scene
from gridhall.exports.drawing.sheets.sheet import BINDING_MM, BORDER_MM, PAD_MM, STRIP_MM, Sheet
from gridhall.exports.drawing.subjects.notes import PURPOSE, north_arrow, plan_lines, scale_bar
from gridhall.plan.result import Plan

ROOM_MM = STRIP_MM - 2 * PAD_MM
MOST_LEGEND_MM = 200
SIGN_OFF_MM, STUDY_MM, KEY_PLAN_MM = 94, 152, 232  # tops of the strip's panels


class TitleBlock:
    def __init__(self, plan: Plan, scene: Scene, measures: Measures) -> None:
        self.plan, self.scene, self.measures, self.fingerprint = plan, scene, measures, fingerprint(plan)
        self.right, self.top = (side_mm - BORDER_MM for side_mm in measures.paper_mm)
        self.edge = self.right - STRIP_MM
        self.x = self.edge + PAD_MM

    def draw(self, sheet: Sheet, place: int, count: int) -> None:
        paper = sheet.paper
        paper.box(TITLE, BINDING_MM, BORDER_MM, self.right - BINDING_MM, self.top - BORDER_MM)
        paper.line(TITLE, (self.edge, BORDER_MM), (self.edge, self.top))
        scale = self.measures.scale_text(sheet.scale) if sheet.scale else "Not to scale"
        self._caption(sheet, scale)
        self._notes(sheet, self._legend(sheet, self.top - 8))
        if sheet.view and sheet.view.marked in self.scene.near and len(self.scene.near) > 1:
            self._key_plan(paper, sheet.view.marked)
        self._rule(paper, STUDY_MM)
        paper.text(TITLE, self.plan.campus.site, (self.x, STUDY_MM - 9), 6, "left", room=ROOM_MM)
        for row, line in enumerate((*plan_lines(self.plan), PURPOSE)):
            paper.text(NOTE, line, (self.x, STUDY_MM - 20 - 6.2 * row), 2.8, "left", room=ROOM_MM)
        self._cells(paper, SIGN_OFF_MM, 14, {"DRAWN": "Gridhall", "CHECKED": "", "DATE": "", "REVISION": ""})
        self._cells(paper, 80, 22, {"SHEET TITLE": sheet.title}, 5)
        self._cells(paper, 58, 13, {f"SCALE ON {self.measures.paper}": scale, "UNITS": self.measures.name})
        self._cells(paper, 45, 13, {"PLAN": self.fingerprint, "SHEET": f"{place} of {count}"})
        self._cells(paper, 32, 22, {"SHEET NUMBER": sheet.number}, 10)

    def _rule(self, paper: Canvas, y: float) -> None:
        paper.line(TITLE, (self.edge, y), (self.right, y))

    def _cells(self, paper: Canvas, top: float, depth_mm: float, cells: dict[str, str], height_mm: float = 3) -> None:
        self._rule(paper, top)
        width_mm = STRIP_MM / len(cells)
        for column, (heading, value) in enumerate(cells.items()):
            x = self.edge + column * width_mm
            if column:
                paper.line(TITLE, (x, top), (x, top - depth_mm))
            paper.text(TITLE, heading, (x + PAD_MM, top - 3), 1.8, "left")
            at = x + PAD_MM, top - 2 - depth_mm / 2
            paper.text(TITLE, value, at, height_mm, "left", room=width_mm - 2 * PAD_MM)

    def _caption(self, sheet: Sheet, scale: str) -> None:
        paper, x, y = sheet.paper, BINDING_MM + 10, BORDER_MM + 10
        paper.text(NOTE, sheet.title, (x, y + 4.5), 5, "left", room=250)
        paper.line(TITLE, (x, y), (x + 250, y))
        paper.text(NOTE, scale, (x, y - 4), 3, "left")
        if sheet.scale:
            scale_bar(paper, self.edge - 135, y - 3, sheet.scale, self.measures)
        if sheet.view:
            north_arrow(paper, self.edge - 20, y + 5, -sheet.view.frame.degrees)

    def _legend(self, sheet: Sheet, y: float) -> float:
        if sheet.view is None:
            return y
        paper = sheet.paper
        paper.text(LEGEND, "LEGEND", (self.x, y), 3.5, "left")
        y -= 2
        legend = sheet.view.canvas.legend()
        for mark in legend:
            y, pen = y - min(6.5, MOST_LEGEND_MM / len(legend)), mark.pen._replace(layer=LEGEND.layer)
            if isinstance(mark, Circle):
                paper.circle(pen, (self.x + 9, y), 2)
            elif isinstance(mark, Polyline):
                paper.line(pen, (self.x, y), (self.x + 18, y))
            else:
                paper.box(pen, self.x, y - 2, 18, 4)
            paper.text(LEGEND, pen.about, (self.x + 22, y), 2.5, "left", room=ROOM_MM - 50)
            paper.text(LEGEND, mark.pen.layer, (self.x + ROOM_MM, y), 1.8, "right")
        self._rule(paper, y - 7)
        return y - 15

    def _notes(self, sheet: Sheet, y: float) -> None:
        sheet.paper.text(NOTE, "NOTES", (self.x, y), 3.5, "left")
        y -= 8
        for number, note in enumerate(sheet.notes, 1):
            sheet.paper.text(NOTE, f"{number}.", (self.x, y), 2.5, "left")
            y = sheet.paper.paragraph(NOTE, note, (self.x + 6, y), 2.5, ROOM_MM - 6) - 1.5

    def _key_plan(self, paper: Canvas, hall: PlannedHall) -> None:
        west, south, east, north = bounds_of([each.footprint for each in self.scene.near])
        scale = min(ROOM_MM / (east - west), (KEY_PLAN_MM - STUDY_MM - 20) / (north - south))
        x = self.x + (ROOM_MM - scale * (west + east)) / 2
        y = (KEY_PLAN_MM + STUDY_MM - 10 - scale * (south + north)) / 2
        self._rule(paper, KEY_PLAN_MM)
        paper.text(NOTE, "KEY PLAN, NORTH UP", (self.x, KEY_PLAN_MM - 7), 3.5, "left")
        key_plan = Canvas()
        for each in self.scene.near:
            key_plan.shapes(PENS["S-COLS"]._replace(layer=NOTE.layer) if each is hall else NOTE, [each.footprint])
        paper.marks += key_plan.placed(Frame(x, y, 0, scale)).marks
