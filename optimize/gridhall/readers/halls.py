"""One site's rows of the halls and installed tables, read as listed halls."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.errors import InputError
from gridhall.readers.assumed_halls import rectangle, set_apart
from gridhall.readers.choices import catalogue_names
from gridhall.readers.decisions import hub_faults
from gridhall.readers.files import find_file
from gridhall.readers.hall_places import check_rack_places, overlap_faults
from gridhall.readers.tables.cells import NoValue
from gridhall.readers.tables.filling import Filler
from gridhall.readers.tables.rows import Row, Table
from gridhall.readers.tables.sources import Sources
from gridhall.study.halls import HallDrawing, InstalledRack, ListedHall
from gridhall.study.settings import Choices
from gridhall.wording import listed, name_key, quoted, suggestion

_MOST_OVERLAPS = 20
_AREA_TOLERANCE = 0.1
_COLO_USD_PER_KW_MONTH = 80  # a rent from here up is unusual for a bare shell


class Offer(NamedTuple):
    """What the study offers its halls."""

    catalog: Catalog
    choices: Choices | None  # absent where they have a fault of their own
    floor_kpa: float  # of a new hall


class HallReader:
    def __init__(self, sources: Sources, halls: Table, installed: Table | None, offer: Offer) -> None:
        self._sources, self._halls, self._installed, self._offer = sources, halls, installed, offer
        self._drawings: dict[tuple[Any, ...], Any] = {}
        self._opened: dict[Path, Any] = {}

    def is_colo(self, site: str, rows: Sequence[Row], filler: Filler) -> bool:
        by_service = {self._halls.value(row, "service") == "colo": row for row in rows if not row.faulty}
        if len(by_service) > 1:
            filler.fault(
                f"{by_service[False].place}: site {quoted(site)} has a shell here and a colo in "
                f"{by_service[True].place}, but a site's halls are all colo or none is; list them as two sites"
            )
        return any(self._halls.value(row, "service") == "colo" for row in rows)

    def read(self, site: str, rows: Sequence[Row], rack_rows: Sequence[Row], filler: Filler) -> tuple[ListedHall, ...]:
        named = filler.named(self._halls, rows, "hall")
        racks = filler.groups(self._installed, rack_rows, "hall") if self._installed else {}
        halls = []
        for name, row in named.items():
            _, own = racks.pop(name_key(name), (name, []))
            if hall := self._hall(name, row, own, filler):
                halls.append(hall)
        for name, own in racks.values():
            hint = "" if filler.findings.full else suggestion(name, named)
            filler.fault(f"{own[0].place}: site {quoted(site)} has no listed hall {quoted(name)}; {hint}")
        unplaced = {name for name, row in named.items() if row.is_blank("x_m") and row.is_blank("y_m")}
        halls = set_apart(halls, unplaced & {hall.name for hall in halls if hall.outline_is_assumed})
        for fault in islice(overlap_faults(site, halls), _MOST_OVERLAPS):
            filler.fault(f"{self._halls.label}: {fault}")
        return tuple(halls)

    def _hall(self, name: str, row: Row, rack_rows: list[Row], filler: Filler) -> ListedHall | None:
        settled, shapes = self._equipment(row, filler), self._shapes(row, filler)
        if shapes.get("outline_is_assumed") and self._halls.value(row, "floor_kpa") is NoValue.BLANK:
            settled["floor_kpa"] = kpa = self._offer.floor_kpa
            filler.defaults_used["sites.defaults.halls.floor_kpa without a drawing"] = kpa
            filler.findings.warnings.append(
                f"{row.place}: hall {quoted(name)} has no floor_kpa, so its floor is assumed to bear {kpa:g} kPa, "
                "as a new hall's does; ask the landlord"
            )
        figures = filler.fields(ListedHall, self._halls, row, name=name, **settled)
        installed = self._racks(rack_rows, shapes.get("outline"), filler)
        if not shapes or not filler.complete:
            return None
        hall = ListedHall(installed=installed, **shapes, **figures)
        for fault in hub_faults(hall, hall.outline):
            filler.fault(f"{row.place}: {fault}")
        filler.findings.warnings += [f"{row.place}: hall {quoted(name)} {doubt}" for doubt in _lease_doubts(hall)]
        return hall

    def _equipment(self, row: Row, filler: Filler) -> dict[str, Any]:
        """Its cooling and redundancy, spelt as in the catalogue."""
        names = {}
        for kind in ("cooling", "redundancy"):
            if (written := filler.optional(self._halls, row, kind)) is None:
                continue
            try:
                (names[kind],) = catalogue_names(f"{row.place}, column {kind}", [written], self._offer.catalog, kind)
            except InputError as error:
                filler.fault(error.faults[0])
                continue
            if self._offer.choices and names[kind] not in getattr(self._offer.choices, kind):
                filler.findings.warnings.append(
                    f"{row.place}, column {kind}: {quoted(names[kind])} is not among choices.{kind}, "
                    "so this hall cannot be used; add it there"
                )
        return names

    def _shapes(self, row: Row, filler: Filler) -> dict[str, Any]:
        """From its drawing, or else from its area."""
        table = self._halls
        if not row.is_blank("area_m2") and row.is_blank("drawing"):
            by_area = True  # its own area goes before a default drawing
        else:
            by_area = table.value(row, "drawing") is NoValue.BLANK and (
                "area_m2" in table.defaults or "drawing" not in table.headings
            )
        if by_area:
            area_m2 = filler.needed(table, row, "area_m2")
            return {} if isinstance(area_m2, NoValue) else rectangle(area_m2, self._offer.catalog.floor[STANDARD])
        if (drawing := self._drawing(row, filler)) is None:
            return {}
        stated, drawn_m2 = row.values.get("area_m2"), drawing.outline.area
        if isinstance(stated, float) and abs(stated - drawn_m2) > _AREA_TOLERANCE * drawn_m2:
            filler.findings.warnings.append(
                f"{row.place}: area_m2 is {stated:,.0f}, but the drawing measures {drawn_m2:,.0f} m², "
                "which is what counts"
            )
        return {"outline": drawing.outline, "obstacles": drawing.obstacles, "doors": drawing.doors}

    def _drawing(self, row: Row, filler: Filler) -> Any:
        from gridhall.readers.dxf.halls import read_hall_drawing

        cells = filler.fields(HallDrawing, self._halls, row)
        written, outline, units, pick = (cells[key] for key in ("drawing", "outline_layer", "units", "pick"))
        if not isinstance(written, str):
            return None
        obstacles, doors = (
            tuple(filter(None, map(str.strip, cells[key].split("|")))) for key in ("obstacle_layers", "door_layers")
        )
        key = (written, outline, obstacles, doors, units, pick)
        if key not in self._drawings:
            self._drawings[key] = None
            with filler.findings.collect(row.place):
                file = find_file(self._sources.folder, written)
                hall = read_hall_drawing(file.path, outline, obstacles, doors, units, pick, self._opened)
                self._drawings[key] = hall
                filler.findings.warnings += hall.warnings
                if hall.unread_layers and not obstacles:
                    filler.findings.warnings.append(
                        f"{row.place}: obstacle_layers is blank, so racks may stand on whatever {file.label} has on "
                        f"its other layers: {listed(hall.unread_layers)}; name those that hold columns or rooms"
                    )
        filler.faulty |= self._drawings[key] is None
        return self._drawings[key]

    def _racks(self, rows: list[Row], outline: Any, filler: Filler) -> tuple[InstalledRack, ...]:
        table = self._installed
        if table is None:
            return ()
        placed = []
        for name, row in filler.named(table, rows, "rack").items():
            figures = filler.fields(InstalledRack, table, row, name=name)
            if filler.complete:
                placed.append((row, InstalledRack(**figures)))
        if placed and outline is not None:
            check_rack_places(placed, outline, filler)
        return tuple(rack for _, rack in placed)


def _lease_doubts(hall: ListedHall) -> Iterator[str]:
    if hall.service == "colo" and hall.max_it_mw is None:
        yield "is a colo with no max_it_mw, so the landlord is taken to power all that its floor holds; give its MW"
    unstated = [name for name in ("max_rack_kw", "cooling", "redundancy") if getattr(hall, name) is None]
    if hall.service == "colo" and unstated:
        yield f"is a colo with no {listed(unstated)}, so it is taken to offer what the plan needs; ask the landlord"
    if hall.service == "colo" and not (hall.lease_usd_per_month or hall.lease_usd_per_kw_month):
        yield "is a colo with no rent, so its plant and staff come free; give lease_usd_per_kw_month"
    if hall.service == "shell" and hall.lease_usd_per_kw_month >= _COLO_USD_PER_KW_MONTH:
        yield (
            "has a colo's rent, but as a shell it buys its own plant too; "
            "if the landlord's plant comes with the lease, set service to colo"
        )
