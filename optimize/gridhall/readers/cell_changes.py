"""Changes to cells of the tables: `site.NAME.COLUMN`, and `feed.SITE.NAME.COLUMN` with its like for halls and terms."""

import json
import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gridhall.errors import InputError
from gridhall.readers.contracts import CONTRACT_COLUMNS, PRICE
from gridhall.readers.feeds import CURTAILED
from gridhall.readers.findings import Findings
from gridhall.readers.tables.cells import NoValue
from gridhall.readers.tables.rows import Groups, Row, Table, read_value
from gridhall.study.columns import NEVER, Column, columns_of
from gridhall.study.feeds import FeedStep
from gridhall.study.months import month_text
from gridhall.study.tables import TABLES
from gridhall.wording import name_key, quoted, suggestion

EVERY = "*"
_OPERATIONS = ("", "times", "plus")  # in the order in which they apply; the first sets the cell
_FORMS = {
    "site": 'site."Polk IA".energy_usd_per_mwh',
    "feed": 'feed."Polk IA".A.ready',
    "hall": 'hall."Polk IA".East.lease_usd_per_kw_month',
    "term": 'term."Polk IA".Grant.usd',
}
_OF_A_STEP = columns_of(FeedStep)


@dataclass(frozen=True)
class CellChange:
    key: str
    kind: str
    names: tuple[str, ...]  # the site, then the feed, hall or term
    step: int | None
    column: Column
    operation: str
    value: Any


def dotted_key(parts: Collection[str]) -> str:
    """As `--set` reads it."""
    return ".".join(
        part if re.fullmatch(r"[\w*-]+", part) else f"'{part}'" if '"' in part else f'"{part}"' for part in parts
    )


def take_cell_changes(document: dict[str, Any], label: str, findings: Findings) -> list[CellChange]:
    """Removes them from the document. The most general change comes first, so that the exact one wins."""
    changes = []
    for kind in _FORMS:
        if isinstance(document.get(kind), dict) and "sites" in document:  # else it is a slip for [sites]
            written = document.pop(kind)
            if kind == "hall":  # its plain keys describe the new halls
                document[kind] = {key: written.pop(key) for key in list(written) if not isinstance(written[key], dict)}
            for parts, value in _leaves(written, (kind,)):
                with findings.collect(label):
                    changes.append(_change(parts, value))
    return sorted(
        changes, key=lambda one: (_OPERATIONS.index(one.operation), -one.names.count(EVERY), one.step is not None)
    )


def _leaves(table: Mapping[str, Any], above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*above, name))
        else:
            yield (*above, name), value


def _change(parts: tuple[str, ...], value: Any) -> CellChange:
    key, kind = dotted_key(parts), parts[0]
    depth = 2 if kind == "site" else 3
    names, rest = parts[1:depth], list(parts[depth:])
    step = int(rest.pop(0)) if kind == "feed" and rest and re.fullmatch(r"[0-9]{1,6}", rest[0]) else None
    if len(rest) not in (1, 2):
        raise InputError(f"unknown key {key}; name a cell, as in {_FORMS[kind]}")
    columns = {name: column for name, column in TABLES[f"{kind}s"].items() if name not in ("site", kind)}
    name, operation = (*rest, "")[:2]
    if name not in columns:
        raise InputError(f"unknown key {key}; {suggestion(name, columns)}")
    if operation not in _OPERATIONS:
        raise InputError(f"unknown key {key}; {suggestion(operation, _OPERATIONS[1:])}")
    column = columns[name]
    if step is not None and name not in _OF_A_STEP:
        raise InputError(f"unknown key {key}; a feed's steps share one {name}, so leave out the step")
    if operation and (not column.holds_figures or (column.kind, operation) == ("date", "times")):
        raise InputError(f"unknown key {key}; {name} is not a number")
    if isinstance(value, list) and column.kind == "shares":
        value = "|".join(map(str, value))
    if isinstance(value, list):
        raise InputError(f"{key} must be a single value")
    if operation and (type(value) not in (int, float) or not math.isfinite(value)):
        raise InputError(f"{key} = {json.dumps(value, default=str)[:80]} must be a number, with no unit or quotes")
    if operation and column.kind == "date" and value % 1:
        raise InputError(f"{key} = {value} must be a whole number of months")
    return CellChange(key, kind, names, step, column, operation, value)


def change_cells(
    changes: Collection[CellChange], tables: Mapping[str, Table | None], measured: Collection[str], findings: Findings
) -> None:
    """`measured` names the columns whose blanks are worked out from a map."""
    if not changes or (sites := tables["site"]) is None:
        return
    site_rows = sites.groups(sites.rows, "site")
    by_site = {kind: table.groups(table.rows, "site") for kind, table in tables.items() if table}
    # Every row is found before any is changed, since a step is known by its date.
    found = []
    for change in changes:
        with findings.collect():
            named = _named(site_rows, change.names[0], change, "the sites table has no site")
            if len(change.names) == 1:
                found.append((change, sites, _site_rows(change, [rows[0] for _, rows in named.values()])))
            elif table := tables[change.kind]:
                of_site = by_site[change.kind]
                own = [table.groups(of_site[site][1], change.kind) for site in named if site in of_site]
                found.append((change, table, _named_rows(change, own)))
            else:
                raise InputError(f"{change.key}: the study has no {change.kind}s table that can be read")
    for change, table, rows in found:
        with findings.collect(change.key):
            remarks = [remark for row in rows if (remark := _apply(change, table, row, measured))]
            findings.warnings += [f"{change.key}: {remark}" for remark in remarks[:1]]


def _named(groups: Groups, name: str, change: CellChange, absent: str) -> Groups:
    if name_key(name) in groups:
        return {name_key(name): groups[name_key(name)]}
    if name == EVERY and groups:
        return groups
    known = [spelt for spelt, _ in groups.values()]
    raise InputError(f"unknown key {change.key}: {absent} {quoted(name)}; {suggestion(name, known)}")


def _site_rows(change: CellChange, rows: list[Row]) -> list[Row]:
    name, shapes = change.column.name, [row.shape for row in rows if row.shape]
    if any(name in ("lat", "lon") or (name == "land_ha" and shape.area > 0) for shape in shapes):
        raise InputError(f"{change.key} would change nothing: the site's shape gives its {name}")
    return rows


def _named_rows(change: CellChange, by_site: list[Groups]) -> list[Row]:
    every = {key: group for groups in by_site for key, group in groups.items()}
    wanted = _named(every, change.names[1], change, f"there is no {change.kind}")
    found = [rows for groups in by_site for key, (_, rows) in groups.items() if key in wanted]
    if change.kind == "feed":
        return _step_rows(change, list(map(_by_date, found)))
    if (most := max(map(len, found))) > 1 and not change.operation:
        raise InputError(
            f"{change.key}: {most} rows have that name; give each its own, or change them all with .times or .plus"
        )
    return [row for rows in found for row in rows]


def _step_rows(change: CellChange, ramps: list[list[Row]]) -> list[Row]:
    most, name = max(map(len, ramps)), change.column.name
    example = dotted_key(("feed", *change.names, "0", name))
    if change.step is None:
        if most > 1 and name in _OF_A_STEP and name != CURTAILED and not change.operation:
            raise InputError(
                f"unknown key {change.key}: the feed has {most} steps; name one, counted from 0, as in {example}, "
                f"or move them all with {change.key}.plus"
            )
        return [row for rows in ramps for row in rows]
    if change.step >= most:
        raise InputError(f"unknown key {change.key}: the feed's last step is {most - 1}; count from 0, as in {example}")
    return [rows[change.step] for rows in ramps if change.step < len(rows)]


def _by_date(rows: list[Row]) -> list[Row]:
    dated = all(isinstance(row.values.get("ready"), int) for row in rows)
    return sorted(rows, key=lambda row: row.values["ready"]) if dated else rows


def _apply(change: CellChange, table: Table, row: Row, measured: Collection[str]) -> str:
    """Returns any remark on the new value."""
    column, cell = change.column, change.value
    if change.operation:
        before = _standing_value(table, row, column, measured)
        if before is None or isinstance(before, NoValue):  # unlimited stays unlimited, and unknown stays unknown
            return ""
        after = before * cell if change.operation == "times" else before + cell
        cell = month_text(int(after)) if column.kind == "date" else float(f"{after:.12g}")
    try:
        value, remark = read_value(cell, column, table.rates)
    except ValueError as error:
        raise InputError(f"{row.place}: {error}" if change.operation else str(error)) from None
    if value is NoValue.BLANK:
        raise InputError("the value cannot be blank")
    if column.name in CONTRACT_COLUMNS:  # it takes the place of the row's own price or file
        row.values |= dict.fromkeys((PRICE, *CONTRACT_COLUMNS), NoValue.BLANK)
    row.values[column.name] = value
    row.place = row.place.removesuffix(" (as changed)") + " (as changed)"
    return remark and f"{quoted(cell)} {remark}"


def _standing_value(table: Table, row: Row, column: Column, measured: Collection[str]) -> Any:
    if column.name in measured and row.is_blank(column.name):
        raise InputError(f"{row.place} takes its {column.name} from a map, so it can only be set outright")
    value = table.value(row, column.name)
    if value is NoValue.BLANK and column.name == "from":
        raise InputError(f"{row.place} has no from to move; set it outright")
    is_absent = value is NoValue.BLANK and (column.name not in table.headings or column.need is NEVER)
    return column.default if is_absent and column.has_default else value
