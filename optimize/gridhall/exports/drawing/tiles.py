"""Drawings that are not to scale with the site, such as diagrams and schedules, and their packing on pages."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import NOTE, TITLE
from gridhall.exports.drawing.marks import Frame

MOST_ROWS = 60


class Tile(NamedTuple):
    canvas: Canvas  # in millimetres, hanging from its top left corner
    width_mm: float
    height_mm: float


def tiled(tiles: Iterable[Tile], width_mm: float, height_mm: float = math.inf) -> Iterator[Tile]:
    """In reading order, on as many pages as they need. A tile that is larger than a page is made smaller."""
    page, x, y, row_mm = Canvas(), 0.0, 0.0, 0.0
    for tile in tiles:
        scale = min(1, width_mm / tile.width_mm, height_mm / tile.height_mm)
        if x and x + scale * tile.width_mm > width_mm:
            x, y, row_mm = 0, y + row_mm, 0
        if y and y + scale * tile.height_mm > height_mm:
            yield Tile(page, width_mm, y + row_mm)
            page, x, y, row_mm = Canvas(), 0, 0, 0
        page += tile.canvas.placed(Frame(x, -y, scale=scale))
        x, row_mm = x + scale * tile.width_mm, max(row_mm, scale * tile.height_mm)
    if page.marks:
        yield Tile(page, width_mm, y + row_mm)


def schedule(
    title: str, columns_mm: dict[str, int], rows: Sequence[Sequence[str]], text_mm: float = 3
) -> Iterator[Tile]:
    width_mm, row_mm, left = sum(columns_mm.values()), 2.6 * text_mm, 2 * text_mm
    for first in range(0, len(rows), MOST_ROWS):
        canvas, y = Canvas(), -5 * text_mm
        canvas.text(NOTE, title, (left, -3 * text_mm), 1.5 * text_mm, "left")
        for number, row in enumerate([list(columns_mm), *rows[first : first + MOST_ROWS]]):
            x, y = left, y - row_mm
            canvas.box(NOTE if number else TITLE, x, y, width_mm, row_mm)
            for cell, column_mm in zip(row, columns_mm.values(), strict=True):
                canvas.text(NOTE, cell, (x + 2, y + row_mm / 2), text_mm, "left", room=column_mm - 4)
                x += column_mm
        yield Tile(canvas, width_mm + 8 * text_mm, row_mm - y)
