"""The symbols of a one-line diagram, in millimetres. Each hangs down from the point that it is given."""

from collections.abc import Iterable

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import BLACK, PENS
from gridhall.exports.drawing.marks import Align, Frame

WORDS, TEXT_MM = PENS["E-DIAG-IDEN"], 2.4
TRANSFORMER_MM, GENERATOR_MM = 11, 8
DOT = [Frame(degrees=degrees).point((1.2, 0)) for degrees in range(0, 360, 30)]


class Diagram(Canvas):
    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.use_colour(BLACK)
        self.text(WORDS, title, (5, -7), 3.6, "left", room=90)

    def use_colour(self, colour: str) -> None:
        pens = (PENS[f"E-DIAG-{name}"]._replace(colour=colour) for name in ("FEED", "EQPM", "BUSS"))
        self.feeder, self.equipment, self.bar = pens

    def wire(self, x: float, top: float, bottom: float) -> None:
        self.line(self.feeder, (x, top), (x, bottom))

    def bus(self, left: float, right: float, y: float) -> None:
        self.line(self.bar, (left, y), (right, y))

    def joint(self, x: float, y: float) -> None:
        self.area(self.equipment.solid, *Frame(x, y).points(DOT))

    def guarded(self, x: float, top: float, bottom: float, fuse: bool = False) -> None:
        """A feeder with a breaker, or a fuse, 5 mm above its foot."""
        y, (half_x, half_y) = bottom + 5, (1.0, 2.5) if fuse else (1.5, 1.5)
        self.wire(x, top, y + half_y * (not fuse))
        self.box(self.equipment, x - half_x, y - half_y, 2 * half_x, 2 * half_y)
        self.wire(x, y - half_y * (not fuse), bottom)

    def disconnector(self, x: float, top: float, bottom: float) -> None:
        y = (top + bottom) / 2
        self.wire(x, top, y + 2)
        self.line(self.equipment, (x - 1, y + 2), (x + 1, y + 2))
        self.line(self.equipment, (x - 2, y + 1.5), (x, y - 2))
        self.wire(x, y - 2, bottom)

    def transformer(self, x: float, y: float) -> None:
        self.circle(self.equipment, (x, y - 3.5), 3.5)
        self.circle(self.equipment, (x, y - TRANSFORMER_MM + 3.5), 3.5)

    def generator(self, x: float, y: float) -> None:
        self.circle(self.equipment, (x, y - GENERATOR_MM / 2), GENERATOR_MM / 2)
        self.text(WORDS, "G", (x, y - GENERATOR_MM / 2), 3)

    def battery(self, x: float, y: float) -> None:
        for plate, half in enumerate((3.5, 1.8, 3.5, 1.8)):
            self.line(self.equipment, (x - half, y - 1.3 * plate), (x + half, y - 1.3 * plate))

    def storage(self, x: float, y: float) -> None:
        self.unit(x, y, 7, "INV")
        self.wire(x, y - 6, y - 8)
        self.battery(x, y - 8)

    def unit(self, x: float, y: float, width_mm: float, *lines: str) -> None:
        height_mm = 4 * len(lines) + 2
        self.box(self.equipment, x - width_mm / 2, y - height_mm, width_mm, height_mm)
        self.words(x, y - 3, lines, width_mm - 1, "centre")

    def arrow(self, x: float, y: float) -> None:
        self.area(self.equipment.solid, (x - 1.5, y), (x, y - 4), (x + 1.5, y))

    def words(self, x: float, y: float, lines: Iterable[str], room_mm: float, align: Align = "left") -> None:
        self.lines(WORDS, lines, (x, y), TEXT_MM, room_mm, align)


def key() -> Canvas:
    """About 290 mm by 16."""
    diagram = Diagram()
    diagram.guarded(7, -3, -13)
    diagram.guarded(40, -3, -13, fuse=True)
    diagram.transformer(95, -2.5)
    diagram.generator(137, -4)
    diagram.battery(175, -6)
    diagram.unit(210, -5, 9, "STS")
    diagram.joint(270, -8)
    names = {7: "Breaker", 40: "Fuse and contactor", 95: "Transformer", 137: "Generator", 175: "Battery"}
    for x, name in (names | {210: "Static transfer switch", 270: "Joint"}).items():
        diagram.words(x + 6, -8, [name], 50)
    return diagram
