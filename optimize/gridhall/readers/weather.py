"""EnergyPlus weather files (EPW), read as 8,760 hours."""

import math
from pathlib import Path

import numpy as np
import psychrolib

from gridhall.errors import InputError
from gridhall.readers.files import File, find_file, once, read_bytes
from gridhall.readers.findings import Findings
from gridhall.readers.land import Land
from gridhall.readers.limits import MAX_MISSING_WEATHER_HOURS, MAX_WEATHER_BYTES, MAX_WEATHER_GAP_HOURS
from gridhall.readers.tables.filling import Filler
from gridhall.readers.tables.rows import Row, Table
from gridhall.study.earth import distance_km
from gridhall.study.months import HOURS_PER_YEAR
from gridhall.study.series import Weather
from gridhall.text import decode

# Each field's index, its valid range, and the code from which on a value is missing.
_FIELDS = {
    "dry_bulb_c": (6, -70, 70, 99),
    "dew_point_c": (7, -70, 70, 99),
    "pressure_pa": (9, 31_000, 120_000, 999_999),
}
_HUMIDITY = 8
_PRESSURE_UNITS = {"hPa": 100, "kPa": 1000}
_FAR_KM = 300


class WeatherFiles:
    """Reads each file once, however many sites name it."""

    def __init__(self, folder: Path, findings: Findings) -> None:
        self._folder, self._findings = folder, findings
        self._read: dict[Path, tuple[str, tuple[float, float] | None] | None] = {}
        self.years: dict[str, Weather] = {}

    def read(self, table: Table, row: Row, filler: Filler, land: Land | None) -> str | None:
        """The key of the row's weather in `years`."""
        written = filler.optional(table, row, "weather")
        if written is None:
            return None
        with self._findings.collect(f"{row.place}, column weather"):
            file = find_file(self._folder, written)
            if (path := file.path.resolve()) not in self._read:
                self._read[path] = None  # stays so for a faulty file, which is then reported once
                key = file.label if file.label not in self.years else f"{file.label} ({len(self.years) + 1})"
                self.years[key], station, warnings = once(("weather", file), lambda: read_weather(file))
                self._findings.warnings += warnings
                self._read[path] = key, station
            if known := self._read[path]:
                key, station = known
                if land and station and (km := distance_km(*station, land.lat, land.lon)) > _FAR_KM:
                    self._findings.warnings.append(f"{row.place}: the station of {key} is {km:,.0f} km from the site")
                return key
        filler.faulty = True
        return None


def read_weather(file: File) -> tuple[Weather, tuple[float, float] | None, list[str]]:
    """The year, the station's latitude and longitude if the file gives them, and warnings."""
    lines = decode(read_bytes(file, MAX_WEATHER_BYTES), file.label).strip().split("\n")
    location = [cell.strip(' "') for cell in lines[0].split(",", 10)]
    if location[0].upper() != "LOCATION":
        raise InputError(f"{file.label} is not an EPW weather file, whose first line starts with LOCATION")
    records = [(number, line.split(",", 10)) for number, line in enumerate(lines, 1) if line.lstrip()[:1].isdigit()]
    if short := next((number for number, cells in records if len(cells) < 10), None):
        raise InputError(
            f"{file.label} line {short} has fewer than the 10 fields up to air pressure; fetch the file again"
        )
    hours = [cells for _, cells in records]
    if len(hours) == HOURS_PER_YEAR + 24:
        hours = [cells for cells in hours if (_number(cells[1]), _number(cells[2])) != (2, 29)]
    if len(hours) != HOURS_PER_YEAR:
        raise InputError(
            f"{file.label} has {len(records):,} records; one year of hours is 8,760, or 8,784 in a leap year"
        )
    written = {name: np.array([_number(cells[field[0]]) for cells in hours]) for name, field in _FIELDS.items()}
    humidity = np.array([_number(cells[_HUMIDITY]) for cells in hours])
    elevation_m = _number(location[9]) if len(location) > 9 else math.nan
    notes: list[str] = []
    psychrolib.SetUnitSystem(psychrolib.SI)
    dry_bulb_c = _filled(written["dry_bulb_c"], "dry_bulb_c", file.label, notes)
    dew_point_c = _dew_point_c(written["dew_point_c"], humidity, dry_bulb_c, notes)
    pressure_pa = _pressure_pa(written["pressure_pa"], elevation_m, notes)
    series = {
        "dry_bulb_c": dry_bulb_c,
        "dew_point_c": _filled(dew_point_c, "dew_point_c", file.label, notes),
        "pressure_pa": _filled(pressure_pa, "pressure_pa", file.label, notes),
    }
    series["dew_point_c"] = np.minimum(series["dew_point_c"], series["dry_bulb_c"])  # air holds no more than that
    place = ", ".join(part[:80] for part in location[1:4] if part.strip("-") and part.isprintable())
    station = [_number(cell) for cell in location[6:8]]
    known = len(station) == 2 and all(abs(degrees) <= 180 for degrees in station)
    year = Weather(place=place, **{name: tuple(values.tolist()) for name, values in series.items()})
    return year, (station[0], station[1]) if known else None, [f"{file.label} {note}" for note in notes]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _is_valid(values: np.ndarray, name: str) -> np.ndarray:
    return (values > _FIELDS[name][1]) & (values < _FIELDS[name][2])


def _longest_gap(valid: np.ndarray) -> int:
    return int(np.diff(np.flatnonzero(valid), prepend=-1, append=len(valid)).max()) - 1


def _can_be_filled(valid: np.ndarray) -> bool:
    return (~valid).sum() <= MAX_MISSING_WEATHER_HOURS and _longest_gap(valid) <= MAX_WEATHER_GAP_HOURS


def _dew_point_c(written: np.ndarray, humidity: np.ndarray, dry_bulb_c: np.ndarray, notes: list[str]) -> np.ndarray:
    """From relative humidity, where the dew point is too often missing, all zero, or above the dry bulb."""
    valid = _is_valid(written, "dew_point_c")
    is_too_high = ((written > dry_bulb_c + 1) & (written != 99.9)).mean() > 0.5
    if _can_be_filled(valid) and written.any() and not is_too_high:
        return written
    if is_too_high and not _can_be_filled((humidity > 0) & (humidity <= 110)):
        humidity = np.where(written == 99.9, math.nan, written)  # it stands in the dew point's field
    share = humidity / (1 if ((humidity > 0) & (humidity <= 1)).mean() > 0.5 else 100)
    wanted = (share > 0) & (share <= 1.1) & (~valid | is_too_high | ~written.any())
    if not wanted.any():
        return written
    dew_point_c = np.full(len(written), math.nan) if is_too_high else written.copy()
    pairs = zip(dry_bulb_c[wanted].tolist(), share[wanted].clip(0.01, 1).tolist(), strict=True)
    dew_point_c[wanted] = [round(psychrolib.GetTDewPointFromRelHum(*pair), 2) for pair in pairs]
    notes.append(f"has no usable dew point in {wanted.sum():,} hours, so it is worked out from relative humidity")
    return dew_point_c


def _pressure_pa(written: np.ndarray, elevation_m: float, notes: list[str]) -> np.ndarray:
    for unit, pa in _PRESSURE_UNITS.items():
        if _is_valid(written * pa, "pressure_pa").mean() > 0.5:
            notes.append(f"gives pressure in {unit}, not Pa, to judge by its size; it is multiplied by {pa:,}")
            written = written * pa
    valid = _is_valid(written, "pressure_pa")
    if _can_be_filled(valid) or not -1000 <= elevation_m < 9000:
        return written
    standard_pa = round(psychrolib.GetStandardAtmPressure(elevation_m))
    notes.append(
        f"has no pressure in Pa in {(~valid).sum():,} hours; the standard {standard_pa:,} Pa at its elevation of "
        f"{elevation_m:,g} m is used"
    )
    return np.where(valid, written, standard_pa)


def _filled(values: np.ndarray, name: str, label: str, notes: list[str]) -> np.ndarray:
    valid = _is_valid(values, name)
    if valid.all():
        return values
    if not _can_be_filled(valid):
        _, low, high, missing_code = _FIELDS[name]
        if (odd := values[~valid & (values > 0) & (values < missing_code)]).size > (~valid).sum() / 2:
            raise InputError(f"{label} has {name} of {odd[0]:g}, outside {low:,} to {high:,}; is it in another unit?")
        raise InputError(
            f"{label} lacks {name} in {(~valid).sum():,} hours, {_longest_gap(valid):,} of them in a row; at most "
            f"{MAX_MISSING_WEATHER_HOURS} hours and {MAX_WEATHER_GAP_HOURS} in a row are filled in, "
            "so use a more complete file"
        )
    notes.append(f"lacks {name} in {(~valid).sum():,} hours, which are filled in from their neighbours")
    return np.interp(np.arange(len(values)), np.flatnonzero(valid), values[valid]).round(2)
