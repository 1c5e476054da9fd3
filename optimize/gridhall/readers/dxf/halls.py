"""An existing hall, read from a DXF or a GIS file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from gridhall.errors import InputError
from gridhall.readers.dxf.gis_drawings import GisDrawing
from gridhall.readers.dxf.layer_list import ROUGH_TOLERANCE, with_layer_list
from gridhall.readers.dxf.linework import join
from gridhall.readers.dxf.marks import CURVE_TOLERANCE_M, LayeredDrawing, Sketch
from gridhall.readers.dxf.obstacles import doors_of, doorways, obstacles_of, tidy
from gridhall.readers.dxf.outlines import DrawnHall, extent_of, find_outline
from gridhall.readers.dxf.units import LARGE_HALL_M2, METRES, USUAL, Scale, parse_units, probable_units, size_text
from gridhall.readers.gis.files import FORMATS, GIS_SUFFIXES
from gridhall.readers.gis.shapes import as_array
from gridhall.wording import closest, listed

MOST_WARNINGS = 20
MOST_KEPT_OPEN = 4
Opened = dict[Path, Any]


def read_hall_drawing(
    path: Path,
    outline_layer: str | None,
    obstacle_layers: Sequence[str] = (),
    door_layers: Sequence[str] = (),
    units: str | None = None,
    pick: str | None = None,
    opened: Opened | None = None,
) -> DrawnHall:
    """`units` overrides the drawing's own. `pick` is "x y", a point in drawing units inside the hall.

    Calls that share `opened` share the work of loading a DXF file.
    """
    named = {name.strip().casefold() for name in (outline_layer or "", *obstacle_layers, *door_layers)}
    unit = parse_units(units, path.name) if units else None
    drawing, scale = _open(path, unit, named, {} if opened is None else opened)
    try:
        if not outline_layer and isinstance(drawing, GisDrawing) and len(drawing.drawn_layers) == 1:
            (outline_layer,) = drawing.drawn_layers
        if not outline_layer:
            raise with_layer_list("name the hall's layer in `outline_layer`.", drawing, scale)
        outline = _known_layer(drawing, outline_layer, scale)
        obstacles, doors = (
            list(dict.fromkeys(_known_layer(drawing, name, scale) for name in names if name.strip()))
            for names in (obstacle_layers, door_layers)
        )
        if outline in doors:
            raise InputError(f"{path.name}: layer {outline_layer} cannot hold the outline and doors. Separate them.")
        if scale is None:
            raise _no_units(drawing, outline)
        return _read(drawing, scale, outline, obstacles, doors, scale.parse_pick(pick) if pick else None)
    except shapely.errors.GEOSException as error:
        raise InputError(f"{path.name}: its lines cannot be joined ({error}). Remove doubled and stray ones.") from None


def _open(path: Path, given: str | None, layers: set[str], opened: Opened) -> tuple[LayeredDrawing, Scale | None]:
    def scale(unit: str | None, source: str) -> Scale | None:
        return Scale(path.name, METRES[unit], f"{USUAL.get(unit, unit)}, as {source}") if unit else None

    if path.suffix.lower() == ".dxf":
        from gridhall.readers.dxf.sketch import DxfDrawing

        dxf = opened[path] = opened.pop(path, None) or DxfDrawing(path, layers)
        if len(opened) > MOST_KEPT_OPEN:
            del opened[next(iter(opened))]
        return dxf, scale(given, "`units` says") or scale(dxf.units, "the file declares")
    if path.suffix.lower() in GIS_SUFFIXES:
        gis = GisDrawing(path, has_units=given is not None)
        return gis, scale(given, "`units` says") or gis.scale
    raise InputError(f"{path.name}: not a kind of drawing that is read. Save it as DXF, or as {FORMATS}.")


def _known_layer(drawing: LayeredDrawing, name: str, scale: Scale | None) -> str:
    for key in (name.casefold(), name.strip().casefold()):
        if key in drawing.layers:
            return key
    if close := closest(name, drawing.layers.values()):
        raise InputError(f"{drawing.file}: it has no layer {name[:60]}. Did you mean {close}?")
    raise with_layer_list(f"it has no layer {name[:60]}.", drawing, scale)


def _no_units(drawing: LayeredDrawing, outline: str) -> InputError:
    marks = drawing.sketch([outline], 1, ROUGH_TOLERANCE).marks[outline]
    extent = extent_of(marks)
    largest = max(join(marks, drawing.file).faces, key=lambda face: face.area, default=extent)
    shape = largest if largest.area > extent.area / 10 else extent
    return InputError(
        f"{drawing.file}: it declares no units, so the hall's `units` cell must give them. "
        f"Layer {drawing.layers[outline]} shows {size_text(shape)} units. {probable_units(shape, 1)}"
    )


def _read(
    drawing: LayeredDrawing,
    scale: Scale,
    outline: str,
    obstacles: list[str],
    doors: list[str],
    pick: shapely.Point | None,
) -> DrawnHall:
    file, names = drawing.file, drawing.layers
    try:
        sketch = drawing.sketch([*dict.fromkeys([outline, *obstacles, *doors])], scale.metres, CURVE_TOLERANCE_M)
    except InputError:
        # Read a thousand times too large, curves take too many vertices; the units are then the fault to name.
        extent = extent_of(drawing.sketch([outline], scale.metres, ROUGH_TOLERANCE).marks[outline])
        if extent.area > 1000 * LARGE_HALL_M2:
            raise scale.absurd(f"all of layer {names[outline]}", extent) from None
        raise
    if faults := _unread_faults(sketch, drawing):
        raise InputError(faults)
    if not (walls := sketch.marks[outline]):
        raise with_layer_list(f"layer {names[outline]} is empty. Name another.", drawing, scale)
    try:
        found = find_outline(walls, names[outline], pick, scale)
    except InputError:  # only now: a hall whose outline closes must not be cut into rooms at its inner doors
        if not (closed := doorways(walls, [mark for layer in doors for mark in sketch.marks[layer]], file)):
            raise
        found = find_outline(walls + closed, names[outline], pick, scale)
    floor, warnings = found.outline, [*found.warnings]
    if floor.area > LARGE_HALL_M2:
        warnings.append(
            f"{file}: read in {scale.basis}, the hall is {size_text(floor)} m. That is large: check `units`."
        )
    solid, clear = [as_array(found.obstacles)], [as_array([])]
    for layer in obstacles:
        if layer != outline:  # what else the outline's layer holds is taken already
            shapes, said = obstacles_of(sketch.marks[layer], floor, pick, f"{file}: layer {names[layer]}", file)
            solid.append(shapes)
            warnings += said if len(shapes) else [f"{file}: obstacle layer {names[layer]} has nothing inside the hall."]
    for layer in doors:
        clear.append(doors_of(sketch.marks[layer], floor, file))
        if not len(clear[-1]):
            warnings.append(f"{file}: door layer {names[layer]} has nothing in the hall or its walls.")
    warnings = list(dict.fromkeys(warnings + sketch.warnings))
    if len(warnings) > MOST_WARNINGS:
        warnings[MOST_WARNINGS:] = [f"{file}: {len(warnings) - MOST_WARNINGS:,} more warnings like these."]
    return DrawnHall(
        shapely.orient_polygons(floor.normalize()),
        tidy(np.concatenate(solid), floor),
        tidy(np.concatenate(clear), floor),
        tuple(warnings),
        tuple(sorted(names[layer] for layer in drawing.drawn_layers - {outline, *obstacles, *doors})),
    )


def _unread_faults(sketch: Sketch, drawing: LayeredDrawing) -> list[str]:
    """A column that is passed over would get a rack put on it."""
    return [
        f"{drawing.file}: layer {drawing.layers[layer]} holds what cannot be read: "
        f"{listed([f'{what} ({count:,})' for what, count in unread.items()], 8)}. "
        "Bind or explode it into lines and arcs, or move it to another layer if it does not count."
        for layer, unread in sketch.unread.items()
        if unread
    ]
