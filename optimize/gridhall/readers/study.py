"""From a study file to a frozen `Study`, or to all of its faults at once."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely

from gridhall.equipment.catalog import STANDARD, load_catalog
from gridhall.errors import InputError
from gridhall.readers.campuses import campus_parts
from gridhall.readers.cell_changes import CellChange, take_cell_changes
from gridhall.readers.choices import (
    fill_choices,
    future_rack,
    may_use_water,
    read_catalog,
    reference_gpu,
    setting_faults,
)
from gridhall.readers.decisions import contradictions, hub_faults, read_decisions
from gridhall.readers.document import Overrides, read_document
from gridhall.readers.files import File, find_file, noting_files
from gridhall.readers.findings import Findings
from gridhall.readers.gis.limits import MAX_HALL_M2
from gridhall.readers.hall_places import misplaced_halls
from gridhall.readers.halls import Offer
from gridhall.readers.limits import MAX_FAULTS_SHOWN, MIN_COLUMN_SPACING_M
from gridhall.readers.outlines import sites_at_sea
from gridhall.readers.racks import late_racks, lineup_faults, step_racks, with_racks
from gridhall.readers.scenarios import scenario_parts
from gridhall.readers.sections import read_sections
from gridhall.readers.sites import Needs, SiteReader
from gridhall.readers.surroundings import Surroundings
from gridhall.readers.tables.currencies import CODES, USD
from gridhall.readers.tables.sources import Sources
from gridhall.readers.terms import Horizon
from gridhall.readers.timeline import late_supply, timeline_faults
from gridhall.readers.trace import read_trace
from gridhall.study.months import month_text
from gridhall.study.schema import InputFiles, Study
from gridhall.study.settings import Carbon, Economics, Late, NewHall, Workload
from gridhall.study.sites import IncompleteSite, Site
from gridhall.wording import listed, printable, quoted, suggestion

STUDY_FILE = "study.toml"
_PLAIN_SECTIONS = ("job", "storage", "power", "fabric", "hall", "economics", "schedule", "carbon")
Parts = dict[str, Any]  # sections of the file, or fields of the study; one that has a fault is absent


def load(path: str | Path, overrides: Overrides = ()) -> Study:
    """Reads a study file, or the `study.toml` in a folder.

    `overrides` maps dotted keys to values, or lists `key=value` texts. Raises `InputError` with every fault found.
    """
    findings = Findings()
    parts: Parts = {}
    with findings.collect(), noting_files() as paths:
        file = _study_file(path)
        document = read_document(file, overrides, findings)
        changes = take_cell_changes(document, file.label, findings)
        sections = read_sections(document, file.label, findings)
        parts |= _settings(sections, file.label, findings)
        parts |= _timeline(sections, file.label, findings)
        parts |= _equipment(sections, parts, file.label, findings)
        if "sites" in sections:
            rates = parts.get("economics", Economics()).usd_per
            sources = Sources(file.path.parent, sections["sites"], file.label, findings, rates)
            parts |= _trace(sections, parts, sources)
            parts |= _sites(sections, parts, sources, changes)
        parts |= campus_parts(sections, parts, file.label, findings)
        parts |= scenario_parts(sections, parts, file.label, findings)
    findings.raise_faults()
    parts["read_from"] = InputFiles(frozenset(paths))
    last = parts["demand"][-1]
    if "name" not in parts:
        parts["name"] = findings.defaults_used["name"] = f"{last.total_gpus:,} GPUs by {month_text(last.by)}"
    warnings = tuple(map(printable, dict.fromkeys(findings.warnings)))
    return Study(**parts, defaults_used=dict(sorted(findings.defaults_used.items())), warnings=warnings)


def _study_file(path: str | Path) -> File:
    try:
        found = find_file(Path(), str(path))
    except InputError as error:
        try:
            found = find_file(Path(), f"{path}/{STUDY_FILE}")
        except InputError:
            raise error from None
    if found.path.suffix.lower() in (".csv", ".xlsx", ".geojson", ".json"):
        raise InputError(f"{found.path.name} is not a study file; name the TOML file that `gridhall init` writes")
    return File(found.path, found.path.name)


def _settings(sections: Parts, label: str, findings: Findings) -> Parts:
    parts = {key: sections[key] for key in ("name", "start", *_PLAIN_SECTIONS) if key in sections}
    if "name" in parts:
        parts["name"] = printable(" ".join(parts["name"].split()))
    for key in ("workload", *_PLAIN_SECTIONS):
        if key in sections:
            findings.note_defaults(key, sections[key])
    if "hall" in parts:
        findings.add(label, _new_hall_faults(parts["hall"]))
    if "economics" in parts:
        rates = {code.upper(): usd for code, usd in parts["economics"].usd_per.items()}
        parts["economics"] = parts["economics"].model_copy(update={"usd_per": rates})
        findings.add(label, _rate_faults(rates))
    return parts


def _rate_faults(rates: dict[str, float]) -> Iterator[str]:
    for code, usd in rates.items():
        if code not in CODES and (code, usd) != (USD, 1):
            yield f"economics.usd_per.{code[:80]} is not a currency that is read; {suggestion(code, CODES)}"


def _new_hall_faults(hall: NewHall) -> Iterator[str]:
    if math.prod(hall.drawn_m) > MAX_HALL_M2:
        yield (
            f"hall.length_m by hall.width_m is {math.prod(hall.drawn_m):,.0f} m², and the limit is "
            f"{MAX_HALL_M2:,}; give the size of one hall, in metres"
        )
    if 0 < (hall.column_spacing_m or 0) < MIN_COLUMN_SPACING_M:
        yield f"hall.column_spacing_m must be at least {MIN_COLUMN_SPACING_M}, or 0 for a clear span"
    yield from (f"hall: {fault}" for fault in hub_faults(hall, shapely.box(0, 0, *hall.drawn_m)))


def _timeline(sections: Parts, label: str, findings: Findings) -> Parts:
    if "demand" not in sections:
        return {}
    demand = tuple(sorted(sections["demand"], key=lambda step: step.by))
    years = sections["economics"].operating_years if "economics" in sections else None
    late = sections.get("late")
    findings.add(label, timeline_faults(sections.get("start"), demand, years, late.latest if late else None))
    if not (late and demand and years) or findings.faults:
        return {"demand": demand}
    latest = late.latest
    if latest is None:
        latest = demand[0].by + 12 * years - 1
        findings.defaults_used["late.latest"] = month_text(latest)
    return {"demand": demand, "late": Late(rent_usd_per_gpu_hour=late.rent_usd_per_gpu_hour, latest=latest)}


def _equipment(sections: Parts, read: Parts, label: str, findings: Findings) -> Parts:
    parts: Parts = {}
    if "equipment" not in sections:
        return parts
    with findings.collect(label):
        catalog = parts["catalog"] = read_catalog(sections["equipment"])
        findings.add(label, setting_faults(sections, catalog))
        if "choices" in sections:
            parts["choices"] = fill_choices(sections["choices"], catalog, findings)
        with findings.collect(label):
            if "hall" in read and (name := read["hall"].future_rack) is not None:
                parts["hall"] = read["hall"].model_copy(update={"future_rack": future_rack(name, catalog)})
        if "choices" in parts and read.get("demand"):
            racks = step_racks(sections, parts["choices"], catalog)
            offered = tuple(dict.fromkeys(rack for step in read["demand"] for rack in racks[step.by]))
            parts["choices"] = parts["choices"].model_copy(update={"racks": offered})
            parts["demand"] = with_racks(read["demand"], racks, sections)
            findings.faults += lineup_faults(parts["demand"])
            if all(step.racks for step in sections["demand"]):
                findings.defaults_used.pop("choices.racks", None)
            if "late" in read or "late" not in sections:
                findings.add(label, late_racks(sections["demand"], racks, catalog, read.get("late"), findings))
        if "choices" in parts and (written := sections.get("workload")):
            gpu = reference_gpu(written.reference_gpu, parts["choices"], catalog, findings)
            parts["workload"] = Workload(**written.model_dump(exclude={"trace"}) | {"reference_gpu": gpu})
    return parts


def _trace(sections: Parts, parts: Parts, sources: Sources) -> Parts:
    table = sources.read("trace", sections["workload"].trace, "workload.trace") if "workload" in sections else None
    with sources.findings.collect():
        if table and "choices" in parts:
            rated_kw = [parts["catalog"].racks[rack].rated_kw for rack in parts["choices"].racks]
            return {"trace": read_trace(table, rated_kw, sources.findings)}
    return {}


def _sites(sections: Parts, parts: Parts, sources: Sources, changes: list[CellChange]) -> Parts:
    findings, label = sources.findings, sources.study_label
    catalog, carbon = parts.get("catalog") or load_catalog(), sections.get("carbon", Carbon())
    needs = Needs(
        counts_carbon=carbon.usd_per_tonne > 0 or carbon.max_tonnes_per_year is not None,
        may_use_water="choices" in parts and may_use_water(parts["choices"], catalog),
    )
    layers = sections.get("exclude", ()), sections.get("connect", ())
    surroundings = Surroundings(sources, *layers, catalog.buildings[STANDARD])
    horizon = None
    if parts.get("demand") and "start" in parts and "economics" in parts:
        first_month = parts["demand"][0].by
        horizon = Horizon(parts["start"], first_month, first_month + 12 * parts["economics"].operating_years)
    offer = Offer(catalog, parts.get("choices"), parts.get("hall", NewHall()).floor_kpa)
    reader = SiteReader(sources, surroundings, needs, horizon, offer)
    sources.check_column_map()
    sources.name_unused_columns()
    every = reader.read(changes)
    if every is None:
        return {}
    sites = [site for site in every if isinstance(site, Site)]
    incomplete = [site for site in every if isinstance(site, IncompleteSite)]
    _report_gaps(sites, incomplete, findings)
    findings.warnings += sites_at_sea(sites)
    findings.warnings += surroundings.idle_exclusions()
    findings.warnings += [warning for site in sites if site.halls for warning in misplaced_halls(site)]
    if horizon:
        findings.warnings += late_supply(sites, horizon.end_month)
    spelt = (read_decisions(key, sections.get(key, ()), every, label, findings) for key in ("pin", "forbid"))
    pins, forbids = (tuple(dict.fromkeys(decisions.values())) for decisions in spelt)
    findings.add(label, contradictions(pins, forbids))
    in_use = {site.weather for site in sites}
    weather = {key: year for key, year in reader.weather.years.items() if key in in_use}
    in_use = {site.tariff or site.prices for site in sites}
    contracts = {key: contract for key, contract in reader.contracts.contracts.items() if key in in_use}
    files = {"weather": weather, "contracts": contracts}
    return {"sites": sites, "incomplete": incomplete, "pins": pins, "forbids": forbids} | files


def _report_gaps(sites: list[Site], incomplete: list[IncompleteSite], findings: Findings) -> None:
    remedy = "fill it in, or give a value for blanks in defaults under [sites]"
    reports = [f"site {quoted(site.name)} is set aside as incomplete: {site.reason}; {remedy}" for site in incomplete]
    if not sites:
        findings.faults += ["no site is left to choose from: each lacks a figure that the run needs", *reports]
    findings.warnings += reports[:MAX_FAULTS_SHOWN]
    if len(reports) > MAX_FAULTS_SHOWN:
        findings.warnings.append(f"{len(reports) - MAX_FAULTS_SHOWN:,} more sites are set aside as incomplete")
    without_weather = [quoted(site.name) for site in sites if site.weather is None]
    if 0 < len(without_weather) < len(sites):
        findings.warnings.append(
            f"only some sites have a weather file, so cooling is not compared like for like; "
            f"the standard climate is used for {listed(without_weather, most=5)}"
        )
