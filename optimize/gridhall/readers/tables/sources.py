"""Opening each of a study's tables, whatever kind of file holds it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gridhall.errors import InputError
from gridhall.readers.files import File, find_file, once, read_bytes
from gridhall.readers.findings import Findings
from gridhall.readers.gis.files import GIS_SUFFIXES
from gridhall.readers.limits import MAX_TABLE_BYTES
from gridhall.readers.sections import SiteFiles
from gridhall.readers.tables.cells import NoValue
from gridhall.readers.tables.currencies import Rates
from gridhall.readers.tables.delimited import read_delimited
from gridhall.readers.tables.grid import Grid, HeaderScore
from gridhall.readers.tables.headings import Headings, heading_key
from gridhall.readers.tables.rows import Table, read_rows, read_value
from gridhall.study.tables import SERIES, TABLES
from gridhall.text import decode
from gridhall.wording import listed, quoted, suggestion

_ZIP_MARK, _OLD_EXCEL_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def workbook_grid(data: bytes, file: File, table: str, sheet: str | None, score: HeaderScore) -> Grid | None:
    """The table in a workbook, or nothing where the file is none."""
    if data.startswith(_OLD_EXCEL_MARK) or file.path.suffix.lower() in (".ods", ".xlsb"):
        raise InputError(f"{file.label} is in a format that is not read, or is locked; save it as .xlsx or CSV")
    if not data.startswith(_ZIP_MARK):
        return None
    from gridhall.readers.tables.workbook import read_workbook

    return read_workbook(data, file.label, table, sheet, score)


def open_layer(file: File, where: str | None, crs: str | None, findings: Findings) -> Any:
    from gridhall.readers.gis.layers import read_layer

    layer = once(("layer", file.path, where, crs), lambda: read_layer(file.path, where, crs))
    findings.warnings += layer.warnings
    return layer


class Sources:
    """The files of one study, with its column map and defaults sorted by table."""

    def __init__(
        self, folder: Path, files: SiteFiles, study_label: str, findings: Findings, rates: Rates | None = None
    ) -> None:
        self._rates = rates or {}
        self.folder, self.files, self.study_label, self.findings = folder, files, study_label, findings
        self._mapped = self._by_table("columns", files.columns)
        self._defaults = self._by_table("defaults", files.defaults)
        self._read: dict[str, Table | None] = {}
        findings.faults += [
            f"{study_label}: unknown key sites.sheets.{table}; {suggestion(table, TABLES)}"
            for table in files.sheets
            if table not in TABLES
        ]

    def find(self, written: str, key: str) -> File:
        try:
            return find_file(self.folder, written)
        except InputError as error:
            raise InputError(f"{self.study_label}: {key}: {error}") from None

    def read(self, name: str, written: str | None, key: str) -> Table | None:
        """The table, or nothing where the study names none or it is faulty."""
        if written is None:
            return None
        self._read[name] = None
        with self.findings.collect():
            file = self.find(written, key)
            table, found = once((name, file, self.reading(name)), lambda: self.table(name, file))
            self.findings.take(found)
            if table:  # a copy, since a run may change its cells
                rows = [replace(row, values=dict(row.values)) for row in table.rows]
                self._read[name] = replace(table, rows=rows, defaults=self._defaults[name])
        return self._read[name]

    def reading(self, name: str) -> str:
        """All of the study that bears on how a file is read as this table."""
        files, columns = self.files, (self._mapped[name], sorted(self._defaults[name]))
        return repr((self.study_label, columns, files.sheets, files.where, files.crs, self._rates))

    def grid(self, name: str, written: str) -> tuple[Grid, dict[str, int]]:
        """A table's cells as they were saved, and the index of each column that is recognised."""
        headings, unheeded = Headings(TABLES[name], self._mapped[name]), Findings()
        grid = self._grid(name, find_file(self.folder, written), headings, unheeded)
        indices = headings.locate(grid, unheeded)
        return grid, indices | headings.locate_plain(grid, indices)

    def table(self, name: str, file: File) -> tuple[Table | None, Findings]:
        headings, found = Headings(TABLES[name], self._mapped[name]), Findings()
        with found.collect():
            grid = self._grid(name, file, headings, found)
            return read_rows(name, grid, headings, self._defaults[name], self._rates, found), found
        return None, found

    def _grid(self, name: str, file: File, headings: Headings, findings: Findings) -> Grid:
        if file.path.suffix.lower() in GIS_SUFFIXES:
            return self._features(name, file, headings, findings)
        if name == "sites" and (self.files.where or self.files.crs):
            key = "where" if self.files.where else "crs"
            findings.faults.append(
                f"{self.study_label}: sites.{key} applies to a GIS file, and {file.label} is none; remove the key"
            )
        data = read_bytes(file, MAX_TABLE_BYTES)
        sheet = workbook_grid(data, file, name, self.files.sheets.get(name), headings.score)
        return sheet or read_delimited(decode(data, file.label), file.label, headings.score)

    def _features(self, name: str, file: File, known: Headings, findings: Findings) -> Grid:
        layer = open_layer(file, self.files.where if name == "sites" else None, self.files.crs, findings)
        headings = list(dict.fromkeys(key for row in layer.rows for key in row))
        if not layer.rows:
            raise InputError(f"{file.label} has no features" + (" that match sites.where" if self.files.where else ""))
        grid = Grid(
            file.label,
            headings,
            [(number, [row.get(key) for key in headings]) for number, row in enumerate(layer.rows, 1)],
            usual_mark=".",
            row_word="selected feature" if name == "sites" and self.files.where else "feature",
            shapes=dict(enumerate(layer.shapes, 1)),
            cuts_headings=all(len(heading) <= 10 for heading in headings),
        )
        if name == "sites":
            has_land = "land_ha" in self._defaults[name] or "land_ha" in known.locate(grid, Findings())
            skipped, warnings = layer.beside_sites(has_land)
            grid.rows = [row for place, row in enumerate(grid.rows) if place not in skipped]
            findings.warnings += warnings
        return grid

    def check_column_map(self) -> None:
        """A mapped heading that no table has would silently leave its column to a default."""
        for table, name, heading in self._entries(self.files.columns):
            read = [self._read[t] for t in self._read if name in TABLES[t] and table in (None, t)]
            tables = [each for each in read if each]
            found = [heading_key(each.headings.get(name, "").split("(")[0]) for each in tables]
            if tables and len(tables) == len(read) and heading_key(str(heading).split("(")[0]) not in found:
                others = [other for each in tables for other in each.other_headings]
                self.findings.faults.append(
                    f"{self.study_label}: sites.columns.{name}: there is no column {quoted(heading)} in "
                    f"{listed(each.label for each in tables)}; {suggestion(str(heading), others)}"
                )

    def name_unused_columns(self) -> None:
        """One file may serve as several tables, and a column that any of them reads is in use."""
        tables = [table for table in self._read.values() if table]
        used = {(table.label, " ".join(heading.split())) for table in tables for heading in table.headings.values()}
        for table in tables:
            unused = {heading: remedy for heading, remedy in table.unused.items() if (table.label, heading) not in used}
            used |= {(table.label, heading) for heading in unused}
            for heading, remedy in unused.items():
                self.findings.warnings.append(f"{table.label}: column {quoted(heading)} is not used; {remedy}")

    @staticmethod
    def _entries(given: Mapping[str, Any]) -> list[tuple[str | None, str, Any]]:
        """Entries for every table, then those for one, which take their place."""
        nested = {table: inner for table, inner in given.items() if table in TABLES and isinstance(inner, dict)}
        return [(None, name, value) for name, value in given.items() if name not in nested] + [
            (table, name, value) for table, inner in nested.items() for name, value in inner.items()
        ]

    def _by_table(self, key: str, given: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        sorted_out: dict[str, dict[str, Any]] = {table: {} for table in TABLES}
        for only, name, value in self._entries(given):
            place = f"{self.study_label}: sites.{key}.{f'{only}.' if only else ''}{name}"
            allowed = [t for t in TABLES if only in (None, t) and (key == "columns" or t not in SERIES)]
            tables = [table for table in allowed if name in TABLES[table]]
            if not tables:
                known = dict.fromkeys(column for table in allowed for column in TABLES[table])
                self.findings.faults.append(f"{place} is not a column; {suggestion(name, known)}")
            for table in tables:
                if key == "defaults":
                    sorted_out[table][name] = self._default(place, value, table, name)
                elif isinstance(value, str) and heading_key(value):
                    sorted_out[table][name] = value
                else:
                    self.findings.faults.append(f"{place} must be a heading of the file, in quotes")
        return sorted_out

    def _default(self, place: str, given: object, table: str, name: str) -> Any:
        try:
            if isinstance(given, list) and TABLES[table][name].kind == "shares":
                given = "|".join(map(str, given))
            if isinstance(given, dict | list):
                raise ValueError("write a single value")
            value, remark = read_value(given, TABLES[table][name], self._rates)
            if value is NoValue.BLANK:
                raise ValueError("a default cannot be blank")
        except ValueError as error:
            self.findings.faults.append(f"{place}: {error}")
            return NoValue.FAULTY
        if remark:
            self.findings.warnings.append(f"{place}: {quoted(given)} {remark}")
        return value
