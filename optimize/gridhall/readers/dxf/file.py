"""A DXF file, of which only the layers that are asked for are parsed.

Parsing is slow, and most of a landlord's drawing has no bearing on the hall. So a text file's
entities are first found and counted by pattern.
"""

import codecs
import io
import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import ezdxf
from ezdxf.document import Drawing
from ezdxf.filemanagement import dxf_stream_info
from ezdxf.lldxf.tagger import binary_tags_loader

from gridhall.errors import InputError
from gridhall.readers.dxf.marks import SIMPLIFY
from gridhall.readers.gis import limits
from gridhall.readers.gis.features import encodable

ANNOTATIONS = {
    *("TEXT", "MTEXT", "ATTDEF", "ATTRIB", "DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION"),
    *("LEADER", "MULTILEADER", "MLEADER", "TOLERANCE", "ACAD_TABLE", "VIEWPORT", "LIGHT"),
}
# Lines alternate between a group code and its value. A code is a number, so a 0 before a word is always a code.
SECTION = re.compile(rb"\nSECTION\n *2\n(BLOCKS|ENTITIES)(?=\n)")
SECTION_END = re.compile(rb"\n *0\nENDSEC\n")
ENTITY = re.compile(
    rb"\n *0\n(?!(?:VERTEX|ATTRIB|SEQEND)\n)(3?[A-Z][^\n]*)"  # those three belong to the entity before them
    rb"(?:(?:\n *+(?![08]\n)\d+\n[^\n]*)*+\n *8\n([^\n]*))?"  # its layer
)
VERTEX = re.compile(rb"\n *10\n[^\n]*\n *20\n")
LEAST_VERTEX_BYTES = 10
STRUCTURE = (b"BLOCK", b"ENDBLK", b"INSERT")  # kept on any layer, since a block may hold parts on others
Span = tuple[int, int]


class DxfFile:
    def __init__(self, path: Path) -> None:
        limits.require_file(path, limits.MAX_TEXT_FILE_MB, SIMPLIFY)
        self.path = path
        self.layers: list[str] = []  # of the entities that `parse` leaves out unless it is asked for them
        self._spans: dict[str, list[Span]] = defaultdict(list)  # by layer, in folded case
        self._optional: list[Span] = []
        with self._named_faults():
            self._data = path.read_bytes()
            if self._data.startswith(b"AC10"):
                raise InputError(f"{path.name}: a DWG file, whatever its name says. Save it as DXF from a CAD program.")
            self._is_binary = self._data.startswith(b"AutoCAD Binary DXF")
            if not self._is_binary:
                self._data = _plain_lines(self._data)
                self._encoding = dxf_stream_info(_text(self._data, "latin-1")).encoding
                self._find_entities()

    def parse(self, layers: Collection[str]) -> tuple[Any, list[str]]:
        """A document with all that bears on `layers`, and what ezdxf found wrong with it."""
        wanted = {span for layer in layers for span in self._spans.get(layer, ())}
        self._refuse_too_much(wanted)
        with self._named_faults(), _complaints() as complaints:
            if self._is_binary:
                document = Drawing.load(binary_tags_loader(self._data))
            else:
                edges = [0, *(at for span in self._optional if span not in wanted for at in span), len(self._data)]
                kept = b"".join(self._data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
                document = ezdxf.read(_text(kept, self._encoding))
            document.modelspace()
        return document, complaints

    def _find_entities(self) -> None:
        by_name: dict[bytes, list[Span]] = defaultdict(list)
        annotations = {kind.encode() for kind in ANNOTATIONS}
        at = 0
        while (section := SECTION.search(self._data, at)) and (end := SECTION_END.search(self._data, section.end())):
            at, in_block = end.end(), section[1] == b"BLOCKS"
            found = ((each.start(), each[1], each[2]) for each in ENTITY.finditer(self._data, section.end(), at))
            seen: set[bytes] = set()
            for (start, kind, layer), (stop, _, _) in pairwise(found):
                if kind == b"BLOCK":
                    seen = set()
                if layer is None or kind in STRUCTURE:
                    continue
                if kind in annotations:
                    self._optional.append((start, stop))
                # A block keeps its parts on layer 0, which take the block's layer, and a sample of each other layer.
                elif not in_block or (layer != b"0" and layer in seen):
                    self._optional.append((start, stop))
                    by_name[layer].append((start, stop))
                else:
                    seen.add(layer)
        for layer, spans in by_name.items():
            self.layers.append(layer.decode(self._encoding, "surrogateescape"))
            self._spans[self.layers[-1].casefold()] += spans

    def _refuse_too_much(self, spans: Collection[Span]) -> None:
        file = self.path.name
        limits.refuse_above(len(spans), limits.MAX_DRAWN_ENTITIES, "entities on the layers read", file, SIMPLIFY)
        if sum(stop - start for start, stop in spans) > LEAST_VERTEX_BYTES * limits.MAX_DRAWN_VERTICES:
            count = sum(1 for span in spans for _ in VERTEX.finditer(self._data, *span))
            limits.refuse_above(count, limits.MAX_DRAWN_VERTICES, "vertices on the layers read", file, SIMPLIFY)

    @contextmanager
    def _named_faults(self) -> Iterator[None]:
        name = self.path.name
        try:
            yield
        except InputError:
            raise
        except PermissionError:
            raise InputError(f"{name}: no permission to read it. Close it in other programs, or copy it.") from None
        except OSError as error:
            raise InputError(f"{name}: it cannot be read ({error.strerror}). Copy it beside the study.") from None
        except Exception as error:  # on a damaged file ezdxf raises almost anything
            # Its line numbers count only what was parsed.
            cause = re.sub(r" (at|near) line:? \d+", "", " ".join(str(error)[:150].split()))
            raise InputError(
                f"{name}: not a DXF file, or a damaged one ({encodable(cause or 'it ends too soon')}). "
                "Open it in a CAD program, run AUDIT and save it as DXF again."
            ) from None


def _plain_lines(data: bytes) -> bytes:
    """Some programs pad their lines, or start the file with a byte order mark."""
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b" \n" not in data and b"\t\n" not in data:
        return data
    stream, pieces = io.BytesIO(data), []
    while lines := stream.readlines(1_000_000):
        pieces.append(b"\n".join(map(bytes.rstrip, lines)))
    return b"\n".join([*pieces, b""])


def _text(data: bytes, encoding: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding, "surrogateescape")


@contextmanager
def _complaints() -> Iterator[list[str]]:
    """ezdxf only logs what it leaves out of a damaged file."""
    heard: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            heard.append(record.getMessage())
        return False

    logger = logging.getLogger("ezdxf")
    logger.addFilter(keep)
    try:
        yield heard
    finally:
        logger.removeFilter(keep)
