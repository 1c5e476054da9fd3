"""The columns `tariff` and `prices`. A file's mean price becomes the site's `energy_usd_per_mwh`, which scales it."""

from pathlib import PurePath

from gridhall.errors import InputError
from gridhall.readers.files import File, find_file, once
from gridhall.readers.findings import Findings
from gridhall.readers.tables.cells import NoValue
from gridhall.readers.tables.filling import Filler
from gridhall.readers.tables.rows import Row, Table
from gridhall.readers.tables.sources import Sources
from gridhall.readers.urdb import read_tariff
from gridhall.study.contracts import PowerContract
from gridhall.study.tables import TABLES

PRICE, DEMAND = "energy_usd_per_mwh", "demand_usd_per_kw_month"
CONTRACT_COLUMNS = ("tariff", "prices")
_SUFFIXES = (".json", ".csv", ".tsv", ".txt", ".xlsx")


class ContractFiles:
    """Reads each file once, however many sites name it."""

    def __init__(self, sources: Sources, power_factor: float) -> None:
        self._sources, self._findings, self._power_factor = sources, sources.findings, power_factor
        self._keys: dict[tuple[str, object], str | None] = {}
        self.contracts: dict[str, PowerContract] = {}

    def price(self, table: Table) -> None:
        """Leaves each row with a price, and under `tariff` or `prices` with any key of `contracts`."""
        if not any(name in table.defaults or not row.is_blank(name) for name in CONTRACT_COLUMNS for row in table.rows):
            return
        for row in table.rows:
            named = self._named(table, row)
            row.values |= dict.fromkeys(CONTRACT_COLUMNS)
            with self._findings.collect(row.place):
                if len(named) > 1:
                    row.values[PRICE] = NoValue.FAULTY
                    raise InputError(
                        "it names both a tariff and prices; keep one, and enter the other's charges as "
                        f"{DEMAND} or in the terms table"
                    )
                for name, written in named.items():
                    self._take(table, row, name, written)

    def _named(self, table: Table, row: Row) -> dict[str, object]:
        """A row's own price or file goes before a default file."""
        own = {name: row.values[name] for name in CONTRACT_COLUMNS if not row.is_blank(name)}
        for name, text in list(own.items()):
            is_file = not isinstance(text, str) or PurePath(text).suffix.lower() in _SUFFIXES
            if not is_file and table.value(row, PRICE) is not NoValue.BLANK:
                row.notes += ((table.headings.get(name, name), own.pop(name)),)
                self._findings.warnings.append(
                    f"{table.label}: where column {name} names no file, it is kept as a note and {PRICE} counts"
                )
        if own or not row.is_blank(PRICE):
            return own
        filler = Filler(self._findings, defaults_used=self._findings.defaults_used)
        return {name: filler.given(table, row, name) for name in CONTRACT_COLUMNS if name in table.defaults}

    def _take(self, table: Table, row: Row, name: str, written: object) -> None:
        row.values[name] = NoValue.FAULTY
        if not isinstance(written, str) or (key := self._key(name, written)) is None:
            return
        contract = self.contracts[key]
        if usd := contract.mean_usd_per_mwh:  # a tariff of demand charges alone leaves the price to the row
            if not row.is_blank(PRICE):
                raise InputError(f"it has both {PRICE} and {name}; leave one of them blank")
            column = TABLES["sites"][PRICE]
            low, high = column.usual or (0, 0)
            words = f"{key} averages ${usd:,.2f} a MWh"
            if usd > 1000 * high:
                raise InputError(f"{words}; is it in another unit?")
            if not low <= usd <= high:
                self._findings.warnings.append(f"{words}, outside the usual {low} to {high}; is it in another unit?")
            row.values[PRICE] = usd
        elif table.value(row, PRICE) is NoValue.BLANK:
            raise InputError(f"{key} puts no price on energy; give {PRICE} beside it")
        if name == "tariff" and row.is_blank(DEMAND):
            row.values[DEMAND] = 0.0
        elif contract.demand and row.values[DEMAND]:
            self._findings.warnings.append(f"{row.place}: {DEMAND} is paid on top of the demand charges of {key}")
        row.values[name] = key

    def _key(self, name: str, written: str) -> str | None:
        """A faulty file is reported once."""
        try:
            file = find_file(self._sources.folder, written)
        except InputError as error:
            raise InputError(f"column {name}: {error}") from None
        if (known := (name, file.path.resolve())) not in self._keys:
            self._keys[known] = None
            how = self._sources.reading("prices"), self._power_factor
            contract, found = once(("contract", name, file, how), lambda: self._read(name, file))
            self._findings.take(found)
            if contract:
                key = file.label if file.label not in self.contracts else f"{file.label} ({len(self.contracts) + 1})"
                self._keys[known], self.contracts[key] = key, contract
        return self._keys[known]

    def _read(self, name: str, file: File) -> tuple[PowerContract | None, Findings]:
        from gridhall.readers.prices import read_prices

        if name == "tariff":
            with (found := Findings()).collect():
                return read_tariff(file, self._power_factor, found), found
            return None, found
        table, found = self._sources.table("prices", file)
        with found.collect():
            return read_prices(table, found) if table else None, found
        return None, found
