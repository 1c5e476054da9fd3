"""`cable-schedule`: what installers pull, label and order."""

from pathlib import Path

import pandas as pd

from gridhall.exports.devices.inventory import devices
from gridhall.exports.devices.links import links
from gridhall.plan.editions import SPARE_LINK
from gridhall.plan.result import Plan
from gridhall.plan.tables import to_csv


def write_cable_schedule(plan: Plan, folder: Path) -> None:
    every, racks = devices(plan), plan.tables["racks"].set_index("rack")
    cables = links(plan, every)
    ends_live = [cables[f"{end}_rack"].map(racks["live"]) for end in ("from", "to")]
    cables["live"] = ends_live[0].where(ends_live[0] >= ends_live[1], ends_live[1])
    cables.insert(3, "hall", cables["from_rack"].map(racks["hall"]))
    every.insert(1, "hall", every["rack"].map(racks["hall"]))
    tables = {"cable-schedule": cables, "totals": _totals(plan, cables), "devices": every.drop(columns="rack_height_u")}
    for name, table in tables.items():
        (folder / f"{name}.csv").write_bytes(to_csv(table))


def _totals(plan: Plan, cables: pd.DataFrame) -> pd.DataFrame:
    """An older plan's bill also buys cables for empty places in the last pod, which have no rows."""
    bom = plan.tables["bom"]
    spare = bom["item"].str.extract(SPARE_LINK).assign(spare=bom["quantity"]).dropna().astype({"length_m": float})
    keys = ["medium", "length_m"]
    counts = [cables.groupby(keys).size().rename("cables"), spare.groupby(keys)["spare"].sum()]
    totals = pd.concat(counts, axis="columns").fillna(0).astype(int).sort_index().reset_index()
    media = plan.study.catalog.media
    totals["total_m"] = (totals["cables"] + totals["spare"]) * totals["length_m"]
    totals["description"] = [media[name].title if name in media else "" for name in totals["medium"]]
    return totals
