"""A study as plain data that can be edited, shuffled and written as the files that a planner would write."""

import csv
import json
from copy import deepcopy
from dataclasses import dataclass, field

from ezdxf.addons import r12writer

import gridhall

TABLES = ("sites", "feeds", "halls", "installed", "terms")


@dataclass
class Draft:
    document: dict  # study.toml, without its file names
    sites: list = field(default_factory=list)
    feeds: list = field(default_factory=list)
    halls: list = field(default_factory=list)
    installed: list = field(default_factory=list)
    terms: list = field(default_factory=list)
    parcels: dict = field(default_factory=dict)  # by site, in degrees; with none, sites are points in a CSV file
    excluded: list = field(default_factory=list)  # shapes in degrees
    drawings: dict = field(default_factory=dict)  # by file: (layer, corners) pairs
    texts: dict = field(default_factory=dict)  # by file: a tariff, or hourly prices

    def copy(self):
        return deepcopy(self)

    def shuffled(self, chance):
        """The same study, with every table, list and drawing in another order."""
        other = self.copy()
        lists = [getattr(other, table) for table in TABLES]
        for rows in [*lists, other.excluded, *other.drawings.values(), *_lists(other.document)]:
            before = list(rows)
            chance.shuffle(rows)
            if rows == before:
                rows.reverse()
        return other

    def load(self, folder):
        folder.mkdir(parents=True)
        document = deepcopy(self.document)
        for table in TABLES:
            if rows := getattr(self, table):
                mapped = table == "sites" and self.parcels
                path = folder / f"{table}.{'geojson' if mapped else 'csv'}"
                document["sites"]["table" if table == "sites" else table] = path.name
                if mapped:
                    _write_features(path, [(self.parcels[row["site"]], row) for row in rows])
                else:
                    _write_rows(path, rows)
        if self.excluded:
            _write_features(folder / "excluded.geojson", [(shape, {}) for shape in self.excluded])
            document["exclude"] = [{"layer": "excluded.geojson", "setback_m": 3}]
        for name, shapes in self.drawings.items():
            with r12writer(folder / name) as drawing:
                for layer, corners in shapes:
                    drawing.add_polyline_2d(corners, closed=True, layer=layer)
        for name, text in self.texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        lines = (f"{key} = {_toml(value)}\n" for key, value in document.items())
        (folder / "study.toml").write_text("".join(lines), encoding="utf-8")
        return gridhall.load(folder / "study.toml")


def _lists(value):
    if isinstance(value, list):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _lists(inner)


def _toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(inner)}" for key, inner in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def _write_features(path, shapes_and_rows):
    features = [
        {"type": "Feature", "geometry": shape.__geo_interface__, "properties": row} for shape, row in shapes_and_rows
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), encoding="utf-8")
