"""The site as land.csv and equipment.csv draw it."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from numpy.typing import ArrayLike

from gridhall.checks.faults import first_faults
from gridhall.checks.judged import once
from gridhall.checks.layout.rooms import Shapes, in_site_frame
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.editions import BLOCKS_AND_ROADS
from gridhall.plan.result import Fault, Plan

SLACK_M = 0.015  # sizes are stated to the centimetre


class DrawnSite:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.site, catalog = plan, plan.site, plan.study.catalog
        self.rules, self.block_rules = catalog.site_rules[STANDARD], catalog.block_rules[STANDARD]
        land = plan.tables["land"]
        self.land = land.assign(shape=shapely.from_wkt(land["wkt"].to_numpy(object)))
        self._rows: dict[tuple[str, ...], pd.DataFrame] = {}

    def rows(self, *uses: str) -> pd.DataFrame:
        if uses not in self._rows:
            self._rows[uses] = self.land[self.land["use"].isin(uses)]
        return self._rows[uses]

    def union(self, *uses: str) -> shapely.Geometry:
        return shapely.union_all(shapes(self.rows(*uses)))

    @cached_property
    def new_buildings(self) -> pd.DataFrame:
        return self.rows("building").query("name != 'existing'")

    @cached_property
    def works(self) -> pd.DataFrame:
        """All that is built or paved, but for the roads."""
        return pd.concat([self.new_buildings, self.rows("substation", "power", "cooling", "gas", "battery", "parking")])

    @cached_property
    def halls(self) -> dict[str, shapely.Geometry]:
        """The rule `land` holds these to halls.csv."""
        return {row.name: row.shape for row in self.rows("hall", "core-room").itertuples()}

    @cached_property
    def listed_halls(self) -> dict[str, shapely.Geometry]:
        return {hall.name: in_site_frame(hall.outline, hall) for hall in self.site.halls}

    @cached_property
    def served_halls(self) -> dict[str, str]:
        """Each hall that is new or has plant, with the name of the building that holds its plant."""
        fed = set(self.plan.tables["power"]["hall"])
        return {
            hall.hall: f"{hall.hall} annex" if hall.kind == "listed" else hall.hall
            for hall in self.plan.tables["halls"].itertuples()
            if hall.kind != "listed" or hall.hall in fed
        }

    def building(self, hall: str) -> shapely.Geometry:
        return shapely.union_all(shapes(self.new_buildings[self.new_buildings["name"] == self.served_halls[hall]]))

    def rooms(self, hall: str, kind: str) -> pd.DataFrame:
        """Those named as "H1 gallery A" or "H1 dock" are."""
        rooms = self.rows("room")
        return rooms[rooms["name"].str.startswith(f"{hall} {kind}")]

    @cached_property
    def machines(self) -> pd.DataFrame:
        table = self.plan.tables["equipment"]
        return table.assign(shape=rectangles(table, 0))


drawn_site = once(DrawnSite)


def shapes(rows: pd.DataFrame) -> Shapes:
    return rows["shape"].to_numpy(object)


def shrunk(shape: ArrayLike) -> Shapes:
    """So that what only touches does not count."""
    return shapely.buffer(shape, -SLACK_M, join_style="mitre")


def rectangles(machines: pd.DataFrame, margin_m: ArrayLike) -> Shapes:
    turn = np.radians(machines["rotation_deg"].to_numpy(float))
    along = (
        np.column_stack([np.cos(turn), np.sin(turn)]) * (machines["width_m"] / 2 + margin_m).to_numpy(float)[:, None]
    )
    across = np.column_stack([-np.sin(turn), np.cos(turn)])
    across *= (machines["depth_m"] / 2 + margin_m).to_numpy(float)[:, None]
    corners = np.stack([-along - across, along - across, along + across, across - along], axis=1)
    return shapely.polygons(machines[["x_m", "y_m"]].to_numpy(float)[:, None] + corners)


def title(use: str, name: str) -> str:
    """Of a row of land.csv, in a message."""
    if use in ("power", "cooling"):
        return f"the {use} yard of {name}"
    if use in ("gas", "battery"):
        return f"the yard {name}"
    plain = {"stormwater": "the pond", "reserved": "reserved land", "road": "a road", "building": f"building {name}"}
    return plain.get(use, f"the {use}")


def site_faults(plan: Plan, judges: Mapping[str, Callable[[DrawnSite], Iterator[str]]]) -> Iterator[Fault]:
    """An older plan has yards alone, which the rule `land` judges."""
    if plan.summary.edition >= BLOCKS_AND_ROADS:
        site = drawn_site(plan)
        for rule, judge in judges.items():
            yield from first_faults(rule, judge(site))
