"""Canvases as one PDF file: a page and a bookmark for each, with text that can be searched."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen import canvas as pdfgen

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import DASHES_MM
from gridhall.exports.drawing.marks import Area, Circle, Point, Polyline, Text
from gridhall.exports.drawing.text import CAPITAL_SHARE, single_line

SHARE_BEFORE = {"left": 0, "centre": 0.5, "right": 1}
# A PDF reader supplies these fonts itself. Each goes with an encoding that tells which letters it has.
EAST_ASIAN = {"HeiseiKakuGo-W5": "shift_jis", "HYGothic-Medium": "euc_kr", "STSong-Light": "gbk"}


def write_pages(path: Path, pages: Iterable[tuple[str, Canvas]], paper_mm: Point, title: str, subject: str) -> None:
    """Each page is a name and an inked canvas in millimetres."""
    pdf = pdfgen.Canvas(str(path), [side_mm * mm for side_mm in paper_mm], invariant=True, pageCompression=True)
    pdf.setTitle(single_line(title))
    pdf.setSubject(single_line(subject))
    pdf.setAuthor("")
    pdf.setCreator("Gridhall")
    pdf.setViewerPreference("PrintScaling", "None")
    for number, (name, canvas) in enumerate(pages):
        pdf.bookmarkPage(str(number))
        pdf.addOutlineEntry(single_line(name), str(number))
        pdf.scale(mm, mm)
        pdf.setLineJoin(1)
        for marks in canvas.by_pen():
            pen, is_text = marks[0].pen, isinstance(marks[0], Text)
            pdf.setStrokeColor(pen.colour)
            pdf.setFillColor(pen.fill or pen.colour, alpha=1 if is_text else pen.tint)
            pdf.setLineWidth(pen.weight_mm)
            pdf.setDash(list(DASHES_MM.get(pen.linetype, ())))
            for mark in marks:
                (_write if is_text else _draw)(pdf, mark)
        pdf.showPage()
    pdf.showOutline()
    pdf.save()


def _draw(pdf: Any, ink: Polyline | Area | Circle) -> None:
    if isinstance(ink, Circle):
        pdf.circle(*ink.at, ink.radius)
        return
    path = pdf.beginPath()
    for first, *others in ink.rings if isinstance(ink, Area) else [ink.points]:
        path.moveTo(*first)
        for point in others:
            path.lineTo(*point)
        if isinstance(ink, Area):
            path.close()
    pdf.drawPath(path, fill=isinstance(ink, Area) and ink.pen.tint > 0)


def _write(pdf: Any, text: Text) -> None:
    size = text.height / CAPITAL_SHARE
    runs = [
        (font, "".join(letters))
        for font, letters in groupby(unicodedata.normalize("NFC", single_line(text.text)), _font_for)
    ]
    width = sum(pdfmetrics.stringWidth(words, font, size) for font, words in runs)
    pdf.saveState()
    pdf.translate(*text.at)
    pdf.rotate(text.degrees)
    line = pdf.beginText(-SHARE_BEFORE[text.align] * width, -text.height / 2)
    for font, words in runs:
        line.setFont(font, size)
        line.textOut(words)
    pdf.drawText(line)
    pdf.restoreState()


@cache
def _font_for(letter: str) -> str:
    if letter.encode("cp1252", "ignore"):
        return "Helvetica"
    if unicodedata.east_asian_width(letter) in "WFH":
        for name, encoding in EAST_ASIAN.items():
            if letter.encode(encoding, "ignore"):
                return _registered(name)
    return _registered("DejaVuSans")


@cache
def _registered(name: str) -> str:
    if name in EAST_ASIAN:
        pdfmetrics.registerFont(UnicodeCIDFont(name))
    else:
        from matplotlib import get_data_path

        pdfmetrics.registerFont(TTFont(name, str(Path(get_data_path(), "fonts", "ttf", f"{name}.ttf"))))
    return name
