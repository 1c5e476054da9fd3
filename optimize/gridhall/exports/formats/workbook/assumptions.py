"""Every figure that the plan rests on, with its mark and source."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gridhall.exports.formats.workbook.cells import Record
from gridhall.exports.sentences.gpus import fleets
from gridhall.plan.result import Plan

SETTINGS = (
    "demand",
    "economics",
    "late",
    "carbon",
    "workload",
    "job",
    "storage",
    "power",
    "fabric",
    "hall",
    "schedule",
)
NOT_FIGURES = {"name", "parcel", "exclusions", "notes", "halls", "feeds"}
SHAPES = {"name", "outline", "obstacles", "doors", "installed"}


def assumption_rows(plan: Plan, parts: Sequence[Plan]) -> list[Record]:
    return [*_study_rows(plan), *(row for part in parts for row in _site_rows(part)), *_catalogue_rows(parts)]


def _row(kind: str, entry: str, figure: str, value: Any, mark: str, source: str = "") -> Record:
    shown = ", ".join(map(str, value)) if isinstance(value, list) else value
    return {"kind": kind, "entry": entry, "figure": figure, "value": shown, "mark": mark, "source": source}


def _flat(tree: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(tree, list) and any(isinstance(branch, dict | list) for branch in tree):
        tree = dict(enumerate(tree, 1))
    if isinstance(tree, dict):
        for key, branch in tree.items():
            yield from _flat(branch, f"{path}.{key}".lstrip("."))
    elif tree is not None:
        yield path, tree


def _given(defaults: Mapping[str, Any], key: str, value: Any) -> tuple[str, str]:
    return ("default", "left out of the study") if defaults.get(key, ...) == value else ("study", "")


def _study_rows(plan: Plan) -> Iterator[Record]:
    settings = plan.study.model_dump(mode="json", include=set(SETTINGS))
    for key, value in _flat({name: settings[name] for name in SETTINGS}):
        entry, _, figure = key.partition(".")
        yield _row("study", entry, figure, value, *_given(plan.summary.defaults, key, value))


def _site_rows(plan: Plan) -> Iterator[Record]:
    site, built = plan.site, set(plan.tables["halls"]["hall"])
    entries = [("site", site.name, "", site.model_dump(mode="json", exclude=NOT_FIGURES))]
    for feed in (feed for feed in site.feeds if feed.name in plan.campus.feeds):
        entries.append(("feed", f"{site.name}: {feed.name}", "feeds.", feed.model_dump(mode="json", exclude={"name"})))
    for hall in (hall for hall in site.halls if hall.name in built):
        entries.append(("hall", f"{site.name}: {hall.name}", "halls.", hall.model_dump(mode="json", exclude=SHAPES)))
    for kind, entry, table, figures in entries:
        for figure, value in _flat(figures):
            given = _given(plan.summary.defaults, f"sites.defaults.{table}{figure}", value)
            yield _row(kind, entry, figure, value, *given)


def _catalogue_rows(parts: Sequence[Plan]) -> Iterator[Record]:
    """Of racks, GPUs, switches, cooling and redundancy only those chosen; of the other kinds, every entry."""
    study, campuses = parts[0].study, [part.campus for part in parts]
    catalog, clusters = study.catalog, [fleet for part in parts for fleet in fleets(part)]
    chosen: dict[str, set[Any]] = {
        "racks": {one.rack for one in clusters},
        "servers": set(),  # the rack holds their figures
        "gpus": {study.workload.reference_gpu, *(catalog.racks[one.rack].gpu for one in clusters)},
        "switches": {model for part in parts for model in part.tables["racks"]["model"]},
        "cooling": {one.cooling for one in clusters},
        "redundancy": {campus.redundancy for campus in campuses},
    }
    for kind, name, entry in catalog.entries():
        if name in chosen.get(kind, {name}):
            for figure, value in _flat(entry.model_dump(mode="json", exclude={"title", "sources", "maker"})):
                source = entry.source_of(figure.partition(".")[0])
                text = source.source if source else ""
                keys = [key for key in re.findall(r"[\w-]+", text) if key in catalog.references]
                cited = [f"{key}: {catalog.references[key]}" for key in keys]
                said = ". ".join(cited if text in catalog.references else [text, *cited])
                yield _row(kind, name, figure, value, source.mark if source else "assumed", said)
