"""A grid read as one of the study's tables: typed rows, with every fault and doubt reported."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from gridhall.errors import InputError
from gridhall.readers.findings import Findings
from gridhall.readers.limits import MAX_LISTED_HALLS, MAX_TERMS
from gridhall.readers.tables.cells import NoValue, Style, proven_marks, proven_orders, scanned, scanned_under, settle
from gridhall.readers.tables.currencies import Rates, as_dollars, currency_in, usd_per
from gridhall.readers.tables.grid import Grid, cell_text
from gridhall.readers.tables.headings import Headings, heading_key
from gridhall.readers.tables.numbers import Written
from gridhall.readers.tables.remarks import drop_remarks
from gridhall.readers.tables.units import names_other_unit, unit_in_heading
from gridhall.readers.tables.unused import advice
from gridhall.study.columns import Column
from gridhall.study.limits import MAX_SITES
from gridhall.study.tables import SERIES, TABLES
from gridhall.wording import listed, name_key, printable, quoted

_MAX_ENTRIES = {"sites": MAX_SITES, "halls": MAX_LISTED_HALLS, "terms": MAX_TERMS}


@dataclass
class Row:
    place: str  # the file and the row, for messages
    values: dict[str, Any] = field(default_factory=dict)  # of the columns that the file has
    notes: tuple[tuple[str, str], ...] = ()
    shape: Any = None

    @property
    def faulty(self) -> bool:
        return any(value is NoValue.FAULTY for value in self.values.values())

    def is_blank(self, name: str) -> bool:
        return self.values.get(name, NoValue.BLANK) is NoValue.BLANK


Groups = dict[str, tuple[str, list[Row]]]  # by `name_key`: a name as it is first spelt, and its rows


@dataclass
class Table:
    name: str
    label: str
    rows: list[Row]
    headings: dict[str, str]  # our name to the file's
    other_headings: list[str]
    defaults: Mapping[str, Any]  # the study's own
    is_spatial: bool
    unused: dict[str, str] = field(default_factory=dict)  # heading to remedy
    unitless: Collection[str] = ()  # columns whose plain heading names no unit, and nor do their cells
    likely: dict[str | None, str] = field(default_factory=dict)  # the unused heading that an absent column may have
    rates: Rates = field(default_factory=dict)

    def value(self, row: Row, name: str) -> Any:
        """The cell, else the study's default, else `NoValue.BLANK`."""
        return self.defaults.get(name, NoValue.BLANK) if row.is_blank(name) else row.values[name]

    def groups(self, rows: Iterable[Row], column: str) -> Groups:
        groups: Groups = {}
        for row in rows:
            if isinstance(name := self.value(row, column), str):
                groups.setdefault(name_key(name), (name, []))[1].append(row)
        return groups


def read_rows(
    name: str, grid: Grid, headings: Headings, defaults: Mapping[str, Any], rates: Rates, findings: Findings
) -> Table:
    """Raises `InputError` where a required column is absent; a faulty cell goes to `findings`."""
    columns = TABLES[name]
    indices = headings.locate(grid, findings)
    plain = headings.locate_plain(grid, indices)
    located = indices | plain
    drop_remarks(grid, {index: columns[key] for key, index in located.items()}, findings)
    most = _MAX_ENTRIES.get(name, len(grid.rows))
    if len(grid.rows) > most:
        raise InputError(f"{grid.label} has {len(grid.rows):,} {name}, above the limit of {most:,}; filter it first")
    units = _take_units_row(grid, located, columns)
    rows = [Row(grid.place(number), shape=grid.shapes.get(number)) for number, _ in grid.rows]
    titles = {key: grid.headings[index] + units.get(key, "") for key, index in located.items()}
    items = {
        key: [scanned_under(titles[key], cell, columns[key]) for cell in grid.column(located[key])] for key in located
    }
    # Coordinates are often pasted from a map, with points, into a file that has decimal commas.
    file_marks = {
        mark
        for key in items
        for mark in proven_marks(items[key])
        if not columns[key].hemispheres or mark == "," or grid.usual_mark
    }
    refused = {}
    for key, index in located.items():
        found = Findings()
        values = _read_column(columns[key], titles[key], grid, index, items[key], Style(file_marks, rates=rates), found)
        # Plain words may mean something else: "Sales tax" may head sums of money, or the word "exempt".
        is_doubtful = key in plain and (key in defaults or not columns[key].required) and name not in SERIES
        if is_doubtful and found.faults:
            refused[index] = f"it cannot be read as {key} ({found.faults[0]})"
        elif not is_doubtful or any(value is not NoValue.BLANK for value in values):
            indices[key] = index
            findings.take(found)
            for row, value in zip(rows, values, strict=True):
                row.values[key] = value
    others = {i: _one_line(heading) for i, heading in enumerate(grid.headings) if heading and i not in indices.values()}
    for row, (_, cells) in zip(rows, grid.rows, strict=True):
        row.notes = tuple(
            (others[i], text) for i, cell in enumerate(cells) if i in others and (text := _one_line(cell))
        )
    found_headings = {key: grid.headings[index] for key, index in indices.items()}
    table = Table(
        name, grid.label, rows, found_headings, list(others.values()), defaults, bool(grid.shapes), rates=rates
    )
    table.unitless = [
        key
        for key in plain
        if not unit_in_heading(titles[key], columns[key].unit)
        and any(isinstance(item, Written) and item.factor is None for item in items[key])
    ]
    _judge_headings(table, grid, set(indices.values()), refused)
    return table


def read_value(cell: object, column: Column, rates: Rates | None = None) -> tuple[Any, str]:
    """One value from the study file, and any remark on it. Raises `ValueError`."""
    return settle(scanned(cell, column), cell, column, Style(rates=rates or {}))


def _one_line(cell: object) -> str:
    return printable(" ".join(cell_text(cell).split()))


def _take_units_row(grid: Grid, indices: dict[str, int], columns: Mapping[str, Column]) -> dict[str, str]:
    """A row under the header that has no site and no number gives each column's unit."""
    if grid.shapes or not grid.rows:
        return {}
    cells = grid.rows[0][1]
    texts = {key: cell_text(cells[index]).strip("()[]") for key, index in indices.items() if index < len(cells)}
    units = {key: text for key, text in texts.items() if columns[key].unit and text.strip("-")}
    # "unlimited" or "TBD" is a value, and its row an entry.
    has_unit = any(isinstance(scanned(text, columns[key]), ValueError) for key, text in units.items())
    if texts.get("site", "").strip("-") or not has_unit or any(re.search(r"(?<![a-z$])\d", u) for u in units.values()):
        return {}
    del grid.rows[0]
    return {key: f" ({text})" for key, text in units.items()}


def _read_column(
    column: Column, heading: str, grid: Grid, index: int, items: list[Any], of_file: Style, findings: Findings
) -> list[Any]:
    title = f"column {column.name}" + ("" if heading == column.name else f" ({quoted(heading)})")
    currency = ""
    if column.unit.startswith("$"):
        try:
            usd_per(named := currency_in(heading), of_file.rates)
            currency, heading = named, as_dollars(heading)
        except ValueError as error:
            findings.faults.append(f"{grid.label}: {title} {error}")
    factor, doubt = _heading_factor(heading, column)
    if doubt:
        findings.warnings.append(f"{grid.label}: {title} {doubt}")
    if len(marks := proven_marks(items)) > 1:
        findings.warnings.append(f"{grid.label}: {title} mixes decimal points and decimal commas")
    style = Style(marks or of_file.marks, grid.usual_mark, proven_orders(items), factor, currency, of_file.rates)
    values = []
    remarks: dict[str, list[str]] = {}
    for (number, _), cell, item in zip(grid.rows, grid.column(index), items, strict=True):
        try:
            value, remark = settle(item, cell, column, style)
        except ValueError as error:
            findings.faults.append(f"{grid.place(number)}, {title}: {error}")
            value, remark = NoValue.FAULTY, ""
        values.append(value)
        if remark:
            kind, shown = remark.rpartition(": ")[2], cell_text(cell).removesuffix(" 00:00:00")
            remarks.setdefault(kind, []).append(f"{grid.place(number)}, {title}: {quoted(shown)} {remark}")
    for first, *more in remarks.values():
        findings.warnings.append(first + (f" (and {len(more):,} more in this column)" if more else ""))
    return values


def _heading_factor(heading: str, column: Column) -> tuple[Decimal, str]:
    """What the column's plain numbers are multiplied by, and the words of any warning."""
    unit = column.unit
    if heading_key(heading) == heading_key(column.name):
        return Decimal(1), ""
    if names_other_unit(heading, unit):
        remedy = f"so its plain numbers are taken to be in {unit}; check that they are"
        return Decimal(1), f"names a unit that does not convert to {unit}, {remedy}"
    if (factor := unit_in_heading(heading, unit)) and factor != 1:
        return factor, f"names another unit than {unit}, so its plain numbers are multiplied by {float(factor):.6g}"
    return Decimal(1), ""


def _judge_headings(table: Table, grid: Grid, used: Collection[int], refused: Mapping[int, str]) -> None:
    for index in sorted(set(range(len(grid.headings))).difference(used)):
        heading = _one_line(grid.headings[index]) or f"number {index + 1}"
        meant, remedy = advice(heading, grid.column(index), table.name, table.headings)
        if index in refused:
            table.unused[heading] = refused[index]
        elif remedy:
            table.unused[heading], table.likely[meant] = remedy, heading
    place = () if table.is_spatial else ("lat", "lon")
    required = [column for name, column in TABLES[table.name].items() if column.required or name in place]
    given = {*table.headings, *table.defaults}
    if absent := [column.name for column in required if given.isdisjoint((column.name, *column.in_place))]:
        raise InputError(absent_column(table, name) for name in absent)


def absent_column(table: Table, name: str) -> str:
    has = listed(map(quoted, [*table.headings.values(), *table.other_headings]), most=20)
    takes_default = name != "site" and table.name not in SERIES
    default = f", or give it for every row in defaults = {{ {name} = ... }}" if takes_default else ""
    return (
        f"{table.label} has no column {name} (it has {has}); add it, or name the file's own under [sites] "
        f"in columns = {{ {name} = {quoted(table.likely.get(name, '...'))} }}{default}"
    )
