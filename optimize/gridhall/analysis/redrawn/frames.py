"""Which campus an edited drawing shows, in which frame and units. The racks that have not moved tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import ezdxf
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from gridhall.analysis.redrawn.blocks import EditedDrawing
from gridhall.checks.faults import TOLERANCE_M, Numbers
from gridhall.errors import InputError
from gridhall.exports.drawing.plane import turned
from gridhall.exports.drawing.rack_blocks import block_names, fingerprint, rack_types
from gridhall.exports.drawing.text import stored
from gridhall.plan.result import Plan
from gridhall.readers.dxf.units import METRES, USUAL

PLACE = ["x_m", "y_m", "rotation_deg"]
EXPORT_AGAIN = "Check it against the folder that it came from, or export this plan and edit that drawing."


@dataclass(frozen=True)
class Reading:
    plan: Plan
    planned: pd.DataFrame  # racks.csv in the site's frame, with each rack's `block`, and whether it is `expected`
    drawn: pd.DataFrame  # in the site's frame; `row` is that of the rack that it names, or -1
    halls: tuple[str, ...]  # whose frame the drawing is in; none for the site's
    metres: float


def points_of(table: pd.DataFrame) -> Numbers:
    return table[PLACE[:2]].to_numpy(float)


def on_site(points_m: Numbers, frames: Numbers) -> Numbers:
    return turned(points_m, frames[..., 2]) + frames[..., :2]


def best_reading(plans: Sequence[Plan], drawing: EditedDrawing) -> Reading:
    if drawing.plans:
        plans = [plan for plan in plans if fingerprint(plan) in drawing.plans]
    readings = [reading for plan in plans for reading in _readings(plan, drawing)]
    if not readings:
        raise InputError(f"{drawing.file}: it shows another plan, with other buildings or racks. {EXPORT_AGAIN}")
    fits = [_fit(reading, drawing.metres) for reading in readings]
    best = readings[fits.index(max(fits))]  # of equals, the first is the one that the file declares
    rivals = {each.halls for each, fit in zip(readings, fits, strict=True) if fit == max(fits) and each.halls}
    if best.halls and len(rivals) > 1 and (best.drawn.row < 0).all():
        raise InputError(
            f"{drawing.file}: its racks have lost their attributes, and fit more than one hall. "
            "Edit the drawing of the whole campus, or the hall's sheet without purging its blocks."
        )
    return best


def _readings(plan: Plan, drawing: EditedDrawing) -> Iterator[Reading]:
    racks, halls = plan.tables["racks"].reset_index(drop=True), plan.tables["halls"].set_index("hall")[PLACE]
    frames = halls.loc[racks["hall"]].to_numpy(float)
    planned = racks.assign(block=list(map(block_names(racks).get, rack_types(racks))), expected=True)
    planned[PLACE] = np.column_stack([on_site(points_of(racks), frames), racks.rotation_deg + frames[:, 2]])
    rows = {stored(name).strip(): row for row, name in enumerate(racks["rack"])}
    drawn = drawing.racks.assign(
        row=[rows.get(name, rows.get(ezdxf.decode_dxf_unicode(name), -1)) for name in drawing.racks.name]
    )
    known = drawn.row[drawn.row >= 0]
    if not drawing.plans and len(known) < ((drawn.name != "") & (drawn.block != "")).sum() / 2:
        return
    drawn = drawn[(drawn.row >= 0) | (drawn.block != "")].reset_index(drop=True)  # the rest are the user's own blocks
    if drawn.empty:
        return
    marked = [name for number, name in enumerate(halls.index, 1) if str(number) in drawing.halls]
    named = list(dict.fromkeys(racks["hall"][known]))
    sharing: dict[tuple[float, ...], list[str]] = {}  # halls picked from one drawing have one frame
    for name in named or marked or halls.index:
        sharing.setdefault(tuple(halls.loc[name]), []).append(name)
    # Halls come first: where a hall's frame is the site's, its overlay does not delete the other halls' racks.
    choices = [(frame, tuple(names)) for frame, names in sharing.items() if marked or not drawing.plans]
    choices.append(((0, 0, 0), ()))
    for metres in dict.fromkeys(filter(None, (drawing.metres, *(METRES[unit] for unit in USUAL)))):
        for frame, names in choices:
            points_m = on_site(metres * drawn[["x", "y"]].to_numpy(float), np.array(frame, float))
            placed = drawn.assign(x_m=points_m[:, 0], y_m=points_m[:, 1], rotation_deg=drawn.degrees + frame[2])
            expected = racks["hall"].isin(names) & (racks["kind"] != "installed") if names else True
            yield Reading(plan, planned.assign(expected=expected), placed, names, metres)


def _fit(reading: Reading, declared_m: float | None) -> tuple[int, bool, float]:
    """The racks that stand where the plan has them; then the declared unit; then how near the rest are.

    Nearness must not choose the unit: a smaller one draws any shifted drawing towards the origin.
    """
    planned_m, drawn_m = points_of(reading.planned), points_of(reading.drawn)
    rows = reading.drawn.row.to_numpy()
    if (rows >= 0).any():
        off_m = np.hypot(*(drawn_m[rows >= 0] - planned_m[rows[rows >= 0]]).T)
    else:
        off_m = KDTree(planned_m[reading.planned.expected.to_numpy()]).query(drawn_m)[0]
    return int((off_m <= TOLERANCE_M).sum()), reading.metres == declared_m, -round(float(np.median(off_m)), 3)
