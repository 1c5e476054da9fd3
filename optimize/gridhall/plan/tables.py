"""A plan's tables as CSV. A user's text stays text when a spreadsheet opens them."""

import io
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from gridhall.caches import cached
from gridhall.errors import InputError
from gridhall.plan.columns import SCHEMAS
from gridhall.plan.schema import TEXT, PlanColumn
from gridhall.plan.workings import WORKINGS_COLUMNS
from gridhall.text import decode

FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
MONTH_NAMES = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
DIGITS = 13
NEEDS_QUOTES = re.compile(r'[,"\r\n]')
MOST_FAULTS = 5  # of one column
OWN_NUMBERS = PlanColumn(float, may_be_blank=True)  # a column that a user added is numbers if it can be


def to_csv(table: pd.DataFrame) -> bytes:
    columns = [_written(table[name]) for name in table.columns]
    lines = [",".join(map(_quoted, table.columns)), *map(",".join, zip(*columns, strict=True)), ""]
    text = "\n".join(lines)
    # Excel needs the byte order mark to read UTF-8; plain ASCII does without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _written(column: pd.Series) -> list[str]:
    """Each distinct value is spelt once, which is many times quicker than pandas on a cable list."""
    codes, distinct = pd.factorize(column)
    if pd.api.types.is_float_dtype(column):
        spelt = [f"{value:.{DIGITS}g}" for value in distinct.tolist()]
    else:
        guard = FORMULA_START.match
        spelt = [_quoted(f"'{value}" if isinstance(value, str) and guard(value) else str(value)) for value in distinct]
    return np.array([*spelt, ""], object)[codes].tolist()


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def as_written(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """As they will read from their files, which is what the check must judge."""
    return {
        name: _typed(table) if name == "cables" else _read(name, to_csv(table)).copy() for name, table in tables.items()
    }


@cached(64)
def _read(name: str, data: bytes) -> pd.DataFrame:
    """Scenarios, and the runs of a batch, have most tables in common."""
    return from_csv(name, data)


def _typed(cables: pd.DataFrame) -> pd.DataFrame:
    """The cable list is long, and has no blanks, so it is spared the way through text."""
    table = cables.astype({heading: column.kind for heading, column in SCHEMAS["cables"].items()})
    for name in table.select_dtypes(float):
        codes, distinct = pd.factorize(table[name])
        table[name] = np.array([float(f"{value:.{DIGITS}g}") for value in distinct])[codes]
    return table.reset_index(drop=True)


def from_csv(name: str, data: bytes) -> pd.DataFrame:
    """Reads NAME.csv as Gridhall wrote it, or as a spreadsheet saved it again."""
    schema, (table, decimal_commas) = SCHEMAS[name], _cells(name, data)
    faults = []
    if not schema.keys() & set(table.columns):
        faults.append(f"{name}.csv must begin with its line of headings: {', '.join(schema)}.")
    else:
        for heading in [heading for heading in schema if heading not in table]:
            if schema[heading].if_absent is None:
                faults.append(f"{name}.csv has no column {heading!r}. Put it back, or solve again.")
            else:
                table[heading] = schema[heading].if_absent
    columns = {"site": TEXT} | schema.with_terms(table.columns)  # several campuses give every table a site
    values = {}
    for heading, cells in table.items():
        column = columns.get(heading)
        values[heading], bad = _values(cells, column or OWN_NUMBERS, decimal_commas)
        faults += [
            f"{name}.csv, row {cells.index[row] + 2}, {heading}: {cells.iloc[row]!r} is not {column.form}"
            for row in bad[:MOST_FAULTS]
            if column
        ]
    if faults and name not in WORKINGS_COLUMNS:
        raise InputError(faults)
    return pd.DataFrame(values).reset_index(drop=True)


def _cells(name: str, data: bytes) -> tuple[pd.DataFrame, bool]:
    """The table as text, and whether its numbers have decimal commas."""
    text = re.sub(r"\Asep=.\n", "", decode(data, f"{name}.csv"))  # Excel's hint
    headings = text.partition("\n")[0]
    separator = max(",;\t", key=headings.count)
    decimal_commas = separator != "," and bool(re.search(rf"{separator}-?\d+,\d+(?:{separator}|$)", text, re.MULTILINE))
    options = {"sep": separator, "skipinitialspace": f"{separator} " in headings, "index_col": False}
    try:
        table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False, **options).fillna("")
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(
            f"{name}.csv cannot be read as a table ({str(error).strip()}). Mend it, or solve again."
        ) from None
    table = table.rename(columns=lambda heading: heading.strip().lower())
    if table.columns.has_duplicates:
        raise InputError(f"{name}.csv has two columns {table.columns[table.columns.duplicated()][0]!r}. Keep one.")
    if len(table.columns) and table.iloc[:, 0].eq("").any():  # only then can a row be blank
        table = table[table.ne("").any(axis=1)]
    return table, decimal_commas


def _values(cells: pd.Series, column: PlanColumn, decimal_commas: bool) -> tuple[pd.Series, np.ndarray]:
    """The column's values, and the places of its malformed cells. If it has any, it stays text."""
    numbers = None if column.kind is str else _numbers(cells, decimal_commas)
    if column.is_month:
        cells = cells.map({cell: _month(cell) for cell in cells.unique()}).astype(str)
    bad = np.flatnonzero(column.malformed(cells, numbers))
    if numbers is None or len(bad):
        return _unguarded(cells), bad
    return pd.Series(numbers.astype(column.kind), cells.index), bad


def _unguarded(cells: pd.Series) -> pd.Series:
    """Looks at each distinct text once: a cable list has many rows and few names."""
    plain = {text: text[1:] for text in cells.unique() if text.startswith("'") and FORMULA_START.match(text)}
    return cells.map(lambda text: plain.get(text, text)) if plain else cells


def _month(cell: str) -> str:
    """Undoes a spreadsheet's turning 2030-07 into a date, where that can mean only one month."""
    if first_day := re.fullmatch(r"(\d{4})[-/](\d\d)[-/]01(?:[ T]00:00(?::00)?)?", cell):
        return f"{first_day[1]}-{first_day[2]}"
    named = re.fullmatch(rf"({'|'.join(MONTH_NAMES)})-(\d\d)", cell)
    return f"20{named[2]}-{MONTH_NAMES.index(named[1]) + 1:02d}" if named else cell


def _numbers(cells: pd.Series, decimal_commas: bool) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    # Beside decimal commas a point may mark thousands, so 1.580 is no number.
    spelt = distinct.str.replace(".", "?").str.replace(",", ".") if decimal_commas else distinct
    return pd.to_numeric(spelt, errors="coerce").to_numpy(float)[codes]
