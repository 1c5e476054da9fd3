"""Every figure that the plan rests on, with its mark and source."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gridhall.equipment.entry import Mark
from gridhall.exports.report.tables import words
from gridhall.study.months import month_text
from gridhall.study.schema import Study
from gridhall.study.sites import Site

NOT_SETTINGS = {"format", "name", "name_prefix", "defaults_used", "warnings"}
READ_FROM_FILES = {"sites", "incomplete", "catalog", "weather", "trace", "contracts"}
NOT_SITE_FIGURES = {"name", "parcel", "parcel_is_assumed", "exclusions", "feeds", "halls", "terms", "notes"}


class Assumption(NamedTuple):
    subject: str
    figures: str
    mark: str
    source: str


def grounds(study: Study, sites: list[Site]) -> dict[str, list[Assumption]]:
    """By the title of each group that has any."""
    settings = list(_settings(study))
    listed = {"name", *(row.subject for row in settings)}
    groups = {
        "The study's settings": settings,
        **{f"The site {site.name}": list(_site(study, site)) for site in sites},
        "Other defaults used": [
            Assumption(key, _text(value), "default", "fills what the study or its tables leave blank")
            for key, value in study.defaults_used.items()
            if key not in listed
        ],
        "Equipment, prices and design rules": list(_equipment(study)),
    }
    return {title: rows for title, rows in groups.items() if rows}


def references(study: Study, groups: dict[str, list[Assumption]]) -> dict[str, str]:
    cited = {word for rows in groups.values() for row in rows for word in re.findall(r"[\w-]+", row.source)}
    return {key: text for key, text in sorted(study.catalog.references.items()) if key in cited}


def _settings(study: Study) -> Iterator[Assumption]:
    unused = {"risk"} if not study.scenarios else set()
    unused |= {"campuses"} if study.campuses.most == 1 else set()
    for key, value in _flat(study.model_dump(mode="json", exclude=NOT_SETTINGS | READ_FROM_FILES | unused)):
        mark, source = ("default", "the study leaves it out") if key in study.defaults_used else ("study", "the study")
        yield Assumption(key, _text(value), mark, source)


def _flat(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif value is not None and value != []:
            yield f"{prefix}{key}", value


def _site(study: Study, site: Site) -> Iterator[Assumption]:
    for key, value in site.model_dump(mode="json", exclude=NOT_SITE_FIGURES).items():
        text = "unlimited" if value is None and key.startswith(("max_", "water_", "onsite_")) else _text(value)
        # The plan does not record which cells were blank, only the defaults that filled some.
        if (default := f"sites.defaults.{key}") in study.defaults_used and _text(study.defaults_used[default]) == text:
            yield Assumption(key, text, "default", f"the same as {default}")
        elif value not in (None, []):
            yield Assumption(key, text, "study", "the sites table")
    if contract := study.contracts.get(site.tariff or site.prices or ""):
        figures = f"{contract.title}; a steady load pays ${contract.mean_usd_per_mwh:,.2f} per MWh"
        yield Assumption("power contract", figures, "study", "its file")
    if site.parcel_is_assumed:
        yield Assumption("parcel", "a square", "assumed", "the site has no boundary")
    for hall in (hall for hall in site.halls if hall.outline_is_assumed):
        yield Assumption(
            f"hall {hall.name}", f"a rectangle of {hall.outline.area:,.0f} m²", "assumed", "it has no drawing"
        )
    for term in site.terms:
        figures = _text(term.model_dump(mode="json", exclude={"name"}, exclude_defaults=True))[1:-1]
        yield Assumption(f"term {term.name}", figures, "study", "the terms table")
    if site.weather is None:
        yield Assumption("weather", "an assumed year", "assumed", "the site has no weather file")
    for feed in site.feeds:
        for step in feed.steps:
            size = "unlimited" if step.total_mw is None else f"{step.total_mw:,g} MW"
            figures = f"{size} from {month_text(step.ready)}, for ${step.connection_usd:,.0f}"
            yield Assumption(f"feed {feed.name}", figures, "study", "the feeds table")
        for key in ("outages_per_year", "curtailed_hours_per_year", "min_billed_share"):
            value, default = getattr(feed, key), f"sites.defaults.feeds.{key}"
            basis = ("default", f"the same as {default}") if study.defaults_used.get(default) == value else None
            yield Assumption(f"feed {feed.name}", f"{key} {_text(value)}", *basis or ("study", "the feeds table"))


def _equipment(study: Study) -> Iterator[Assumption]:
    """All but the racks, switches and schemes that the study does not offer."""
    catalog, choices = study.catalog, study.choices
    offered: dict[str, Any] = choices.model_dump() | {"servers": ()}  # their racks hold their figures
    offered["racks"] = {*choices.racks, *(rack for step in study.demand for rack in step.racks)}
    offered["switches"] = {*choices.switches, *(frontend.switch for frontend in catalog.frontend.values())}
    offered["gpus"] = {study.workload.reference_gpu, *(catalog.racks[name].gpu for name in offered["racks"])}
    for kind, name, entry in catalog.entries():
        if name not in offered.get(kind, (name,)):
            continue
        by_source: dict[tuple[Mark, str], list[str]] = {}
        for figure, value in entry.model_dump(mode="json", exclude={"title", "sources"}).items():
            source = entry.source_of(figure)
            if source or not (value is None or isinstance(value, str)):  # a name alone is no figure
                basis = entry.mark_of(figure), source.source if source else ""
                by_source.setdefault(basis, []).append(f"{figure} {_text(value)}")
        for basis, figures in by_source.items():
            yield Assumption(f"{words(kind)}: {name}", "; ".join(figures), *basis)


def _text(value: Any) -> str:
    """Inputs are not rounded."""
    if isinstance(value, dict):
        parts = (f"{key} {_text(part)}" for key, part in value.items() if part not in (None, [], {}))
        return f"({', '.join(parts)})"
    if isinstance(value, list | tuple):
        return " / ".join(map(_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,.10g}" if isinstance(value, int | float) else "none" if value is None else str(value)
