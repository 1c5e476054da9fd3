import datetime

import openpyxl
import pytest

from gridhall.equipment.catalog import load_catalog
from gridhall.study.series import Trace
from tests.support.shared import shared_path
from tests.support.study_files import SITES, faults, read, said, with_columns

BOTH = with_columns(SITES, weather=["year.epw", "./year.epw"])
TRACED = {"workload.trace": "trace.csv"}


def epw(year=2021, changes=None, station="41.5,-93.6"):
    """Each hour's dry bulb is its day of the month."""
    lines = [f"LOCATION,Des Moines,IA,USA,TMY,725460,{station},-6,292", "DATA PERIODS,1,1,Data,Sunday,1/1,12/31"]
    moment = datetime.datetime(year, 1, 1)
    while moment.year == year:
        readings = (changes or {}).get(len(lines) - 2, f"{moment.day},-5,50,98000")
        lines.append(f"{year},{moment.month},{moment.day},{moment.hour + 1},0,?,{readings},0")
        moment += datetime.timedelta(hours=1)
    return {"year.epw": "\r\n".join(lines)}


def test_two_sites_share_one_copy_of_a_leap_year_without_its_leap_day(tmp_path):
    study = read(tmp_path, sites=BOTH, files=epw(2020))
    year = study.weather["year.epw"]
    assert [site.weather for site in study.sites] == ["year.epw"] * 2 and len(study.weather) == 1
    assert (year.place, len(year.dry_bulb_c), study.warnings) == ("Des Moines, IA, USA", 8760, ())
    assert year.dry_bulb_c[59 * 24 - 1 : 59 * 24 + 1] == (28, 1)  # 28 February, then 1 March


def test_missing_value_codes_are_filled_from_their_neighbours(tmp_path):
    changes = {9: "10,0,50,97000", 10: "99.9,99.9,999,999999", 11: "20,30,50,99000"}
    study = read(tmp_path, sites=BOTH, files=epw(changes=changes))
    year = study.weather["year.epw"]
    assert (year.dry_bulb_c[10], year.pressure_pa[10], year.dew_point_c[11]) == (15, 98_000, 20)
    assert said(study.warnings, "lacks dry_bulb_c in 1 hours")


def all_year(readings):
    return epw(changes=dict.fromkeys(range(8760), readings))


@pytest.mark.parametrize(
    ("pressure", "pa", "words"),
    [
        ("980", 98_000, "in hPa"),
        ("98.0", 98_000, "in kPa"),
        *((none, 101_325 * (1 - 2.25577e-5 * 292) ** 5.2559, "elevation of 292 m") for none in ("999999", "0", "")),
    ],
)
def test_pressure_in_another_unit_or_from_the_elevation(tmp_path, pressure, pa, words):
    study = read(tmp_path, sites=BOTH, files=all_year(f"20,10,50,{pressure}"))
    assert study.weather["year.epw"].pressure_pa[0] == pytest.approx(pa, abs=1) and said(study.warnings, words)


@pytest.mark.parametrize("dew_and_humidity", ["99.9,50", ",50", "0,50", "99.9,0.5", "50,999", "50,50"])
def test_humidity_stands_in_for_the_dew_point(tmp_path, dew_and_humidity):
    study = read(tmp_path, sites=BOTH, files=all_year(f"20,{dew_and_humidity},98000"))
    # Magnus: g = ln 0.5 + 17.62 * 20 / 263.12 = 0.6462, and 243.12 g / (17.62 - g) = 9.26.
    assert study.weather["year.epw"].dew_point_c[0] == pytest.approx(9.26, abs=0.05)
    assert said(study.warnings, "8,760 hours", "from relative humidity")


def test_weather_that_cannot_be_mended_names_its_cause(tmp_path):
    assert said(faults(tmp_path, sites=BOTH, files=all_year("85,60,50,98000")), "dry_bulb_c of 85", "another unit")
    assert said(faults(tmp_path, sites=BOTH, files=all_year("20,99.9,999,98000")), "lacks dew_point_c in 8,760")


def test_faulty_weather(tmp_path):
    gap = epw(changes=dict.fromkeys(range(100, 149), "99.9,0,50,98000"))
    assert said(faults(tmp_path, sites=BOTH, files=gap), "row 2, column weather", "49 of them in a row")
    lines = epw()["year.epw"].splitlines()
    assert said(faults(tmp_path, sites=BOTH, files={"year.epw": "\n".join(lines[:102])}), "100 records")
    assert said(faults(tmp_path, sites=BOTH, files={"year.epw": "\n".join(lines)[:-15]}), "line 8762")
    assert said(faults(tmp_path, sites=BOTH, files={"year.epw": SITES}), "not an EPW")


def test_a_far_station_and_a_site_without_weather_earn_warnings(tmp_path):
    study = read(tmp_path, sites=with_columns(SITES, weather=["year.epw", ""]), files=epw(station="31.6,-93.5"))
    assert said(study.warnings, "1,110 km")  # ten degrees of 111.0 km, as they are at 36 north
    assert said(study.warnings, "standard climate", '"Birch"')


def test_a_published_weather_file(tmp_path):
    chicago = shared_path("data/weather/USA_IL_Chicago.OHare.epw")
    study = read(tmp_path, {"sites.defaults.weather": chicago})
    year = study.weather[chicago.name]
    assert (year.dry_bulb_c[0], year.dew_point_c[0], year.pressure_pa[0]) == (-4.4, -8.9, 99_832)  # its line 9
    assert str(chicago.parent) not in study.model_dump_json()


def test_an_even_trace_is_kept(tmp_path):
    trace = read(tmp_path, TRACED, files={"trace.csv": "time_s,share\n100,95%\n100.5,0.3\n101,1.1\n"}).trace
    assert (trace.step_s, trace.shares) == (0.5, (0.95, 0.3, 1.1))


@pytest.mark.parametrize(
    ("heading", "times", "step_s"),
    [
        ("time_us", "0|10000|20000", 0.01),
        ("Time (µs)", "0|10000|20000", 0.01),
        ("elapsedNs", "0|1000|2000", 1e-6),
        ("time_s (ms)", "0|100|200", 0.1),
        ("Time [h]", "0|0.5|1", 1800),
        ("timestamp", "1900000000.1|1900000000.2|1900000000.3", 0.1),
        ("timestamp", "1900000000000|1900000000100|1900000000200", 0.1),
        ("epoch_us", "1900000000000000|1900000000001000|1900000000002000", 0.001),
        ("time", "1900000000000000000|1900000000100000000|1900000000200000000", 0.1),
        ("timestamp", "2030/03/02 09:15:00.900|2030/03/02 09:15:01|2030/03/02 09:15:01.1", 0.1),
        ("time", "2030-10-27T02:59:59+02:00|2030-10-27T02:00:00+01:00|2030-10-27T01:00:01Z", 1),
        ("Date/Time", "01/02/2030 23:59|02/02/2030 00:00|02/02/2030 00:01", 60),
        ("time", "1/2/2030 11:59:59 PM|1/3/2030 12:00:00 AM|1/3/2030 12:00:01 AM", 1),
        ("time", "Sat Mar 2 09:15:00 2030|Sat Mar 2 09:15:02 2030|Sat Mar 2 09:15:04 2030", 2),
        ("time", "23:59:59.5|00:00:00|00:00:00.5", 0.5),
        ("time", "59:59.9|00:00.0|00:00.1", 0.1),
    ],
)
def test_times_as_loggers_write_them(tmp_path, heading, times, step_s):
    text = f"{heading},share\n" + "".join(f"{time},0.9\n" for time in times.split("|"))
    assert read(tmp_path, TRACED, files={"trace.csv": text}).trace == Trace(step_s=step_s, shares=(0.9, 0.9, 0.9))


@pytest.mark.parametrize("form", ["yyyy-mm-dd hh:mm:ss", "hh:mm:ss.000"])
def test_clock_times_in_a_workbook(tmp_path, form):
    book = openpyxl.Workbook()
    book.active.append(["Time", "share"])
    for step in range(3):
        book.active.append([datetime.datetime(2030, 3, 2, 9, 15, 0, 250_000 * step), 0.9])
        book.active.cell(step + 2, 1).number_format = form
    book.save(tmp_path / "trace.xlsx")
    assert read(tmp_path, {"workload.trace": "trace.xlsx"}).trace.step_s == 0.25


@pytest.mark.parametrize(
    ("heading", "unit", "is_mapped"),
    [("power_w", "", False), ("power.draw [W]", " W", False), ("PDU watts", "", True), ("pdu_w", "", True)],
)
def test_a_draw_in_watts(tmp_path, heading, unit, is_mapped):
    watts = 1000 * load_catalog().racks["gb300-nvl72"].rated_kw
    text = f"time_s,{heading}\n0,{watts}{unit}\n1,{watts / 4}{unit}\n"
    overrides = TRACED | ({"sites.columns.rack_kw": heading} if is_mapped else {})
    assert read(tmp_path, overrides, files={"trace.csv": text}).trace.shares == (1, 0.25)


@pytest.mark.parametrize("heading", ["Clock (ticks)", "Clock (10 ms)"])
def test_a_time_unit_that_is_not_known_is_not_passed_over(tmp_path, heading):
    overrides = TRACED | {"sites.columns.time_s": heading}
    study = read(tmp_path, overrides, files={"trace.csv": f"{heading},share\n0,1\n1,1\n"})
    assert said(study.warnings, heading, "does not convert to s")


def test_an_unlikely_step_earns_a_warning(tmp_path):
    study = read(tmp_path, TRACED, files={"trace.csv": "time_s,share\n0,1\n10000,1\n"})
    assert said(study.warnings, "steps of 1e+04 s", "another unit")


def test_an_uneven_trace_in_kw_holds_each_reading(tmp_path):
    kw = load_catalog().racks["gb300-nvl72"].rated_kw
    study = read(tmp_path, TRACED, files={"trace.csv": f"time_s,rack_kw\n0,{kw}\n3,{kw / 2}\n4,{kw}\n6,0\n"})
    assert (study.trace.step_s, study.trace.shares) == (1, (1, 1, 1, 0.5, 1, 1, 0))
    assert said(study.warnings, "resampled")


def test_one_tiny_step_does_not_swell_a_trace(tmp_path):
    study = read(tmp_path, TRACED, files={"trace.csv": "time_s,share\n0,1\n0.00001,0.5\n86400,1\n"})
    assert len(study.trace.shares) == 20_000 and said(study.warnings, "may be lost")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time_s,power\n0,1\n1,2\n", "exactly one of the columns"),
        ("time_s,rack_kw\n0,8000\n1,9000\n", "one compute rack"),
        ("time_s,share\n0,95\n1,30\n", "write 95%"),
        ("time_s,share\n0,1\n0,0.5\n", "row 3: time_s does not rise"),
        ("time_s,share\n0,1\n1,\n", "row 3, column share is blank"),
        ("time_s,share\n0,1\n", "two rows"),
        ("time_s,rack_kw\n0,130000\n1,40000\n", "name its unit in the heading"),
        ("time,share\n0,1\n100,1\n", "names no unit"),
        ("time,share\n09:15,1\n09:16,1\n", 'row 2: the time "09:15" cannot be read'),
        ("time,share\n09:15:00,1\n7,1\n", "row 3: the time"),
        ("time,share\n2030-02-30 09:15:00,1\n2030-02-30 09:15:01,1\n", "row 2: the time"),
    ],
)
def test_a_faulty_trace(tmp_path, text, words):
    assert said(faults(tmp_path, TRACED, files={"trace.csv": text}), "trace.csv", words)


def test_kw_needs_one_rating(tmp_path):
    overrides = TRACED | {"choices.racks": "dgx-h100-x2,dgx-h100-x4"}
    assert said(faults(tmp_path, overrides, files={"trace.csv": "time_s,rack_kw\n0,9\n1,20\n"}), "column share")
