"""The units that a drawing is made in, with the paper and the scales that go with them."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from gridhall.exports.drawing.plane import round_length

INCH_M = 0.0254
RACK_UNIT_M = 1.75 * INCH_M  # EIA-310
FOOT_M = 12 * INCH_M
MORE_SCALES = (75, 125, 300, 400, 600, 1250)
LARGEST_ARCHITECTS_SCALE = 192  # 1/16 inch to the foot; beyond it, an inch stands for a round number of feet


@dataclass(frozen=True)
class Measures:
    name: str
    metres: float  # in one drawing unit
    insunits: int  # DXF's code
    paper: str = "ISO A1"
    paper_mm: tuple[float, float] = (841, 594)
    scales: tuple[int, ...] = (10, 20, 50, 100, 150, 200, 250, 500, 750, 1000, 1500, 2000, 2500, 3000, 5000)

    @property
    def imperial(self) -> bool:
        return self.name == "inches"

    def length(self, metres: float) -> str:
        if self.imperial:
            feet, eighths = divmod(round(metres / INCH_M * 8), 96)
            part = f" {Fraction(eighths % 8, 8)}" if eighths % 8 else ""
            return f"{feet}'-{eighths // 8}{part}\""
        return f"{round(metres, 2):.10g} m" if self.metres == 1 else f"{metres * 1000:.0f}"

    def scale_for(self, least: float) -> int:
        """The largest usual scale, as the n of 1:n, with n at least this."""
        last = self.scales[-1]
        return next((n for n in self.scales if n >= least), last * 2 ** math.ceil(math.log2(max(least / last, 1))))

    def finer(self) -> "Measures":
        """With more steps of scale, so that machines come out as large as the paper allows."""
        return self if self.imperial else replace(self, scales=tuple(sorted(self.scales + MORE_SCALES)))

    def scale_text(self, scale: int) -> str:
        if not self.imperial:
            return f"1:{scale}"
        if scale <= LARGEST_ARCHITECTS_SCALE:
            return f'{Fraction(12, scale)}" = 1\'-0" (1:{scale})'
        return f"1\" = {scale // 12}' (1:{scale})"

    def bar(self, most_m: float) -> tuple[float, str]:
        """A round length for a scale bar, in metres and in words."""
        unit_m, unit = (FOOT_M, "ft") if self.imperial else (1, "m")
        count = round_length(most_m / unit_m)
        return count * unit_m, f"{count:,g} {unit}"


IMPERIAL_SCALES = (12, 24, 48, 64, 96, 128, 192, 240, 360, 480, 600, 720, 1200, 2400, 3600, 4800, 6000)
MEASURES = {
    "m": Measures("metres", 1, 6),
    "mm": Measures("millimetres", 0.001, 4),
    "in": Measures("inches", INCH_M, 1, "ARCH D", (914.4, 609.6), IMPERIAL_SCALES),
}
