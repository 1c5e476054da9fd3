"""All that stands outside the halls: the campus's own plant and site works, or none where a landlord has them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from gridhall.assembly.equipment import equipment_table
from gridhall.assembly.facility import electrical_tables
from gridhall.assembly.land import land_table, leased_land_table, site_figures
from gridhall.assembly.purchases import plant_table
from gridhall.assembly.running import Running
from gridhall.assembly.site import BuiltSite
from gridhall.engineering.power.tables import GroupSpec
from gridhall.plan.columns import SCHEMAS


@dataclass(frozen=True)
class Works:
    tables: dict[str, pd.DataFrame]
    fed_by: pd.Series  # of each rack
    stranded_mw: Sequence[float]  # by cluster
    figures: dict[str, float | None] = field(default_factory=dict)  # for plan.json


def own_works(
    site: BuiltSite,
    periods: Sequence[Running],
    groups: Sequence[Sequence[GroupSpec]],
    racks: pd.DataFrame,
    supply: pd.DataFrame,
) -> Works:
    """`groups` are by cluster."""
    electrical = electrical_tables(site, periods, groups, racks, supply)
    tables = {
        "land": land_table(site),
        "equipment": equipment_table(site, groups, electrical.power),
        "plant": plant_table(site),
        "power": electrical.power,
        "protection": electrical.protection,
        "switching": electrical.switching,
    }
    figures = site_figures(site, tables["land"], tables["equipment"])
    return Works(tables, racks["rack"].map(electrical.fed_by).fillna("existing"), electrical.stranded_mw, figures)


def landlords_works(site: BuiltSite, racks: pd.DataFrame) -> Works:
    none = ("equipment", "plant", "power", "protection", "switching")
    tables = {name: pd.DataFrame(columns=list(SCHEMAS[name])) for name in none}
    tables["land"] = leased_land_table(site)
    return Works(tables, pd.Series("landlord", racks.index), [0] * len(site.clusters))
