"""What each line of bom.csv costs, and what it is ordered with."""

import numpy as np
from numpy.typing import ArrayLike

from gridhall.checks.faults import Numbers
from gridhall.plan.result import Plan
from gridhall.study.months import month_number
from gridhall.study.sites import Site


def line_costs_usd(plan: Plan) -> tuple[Numbers, Numbers]:
    """Each line's cost on this site, and its sales tax."""
    bom, site = plan.tables["bom"], plan.site
    classes = [plan.study.catalog.assets[name] for name in bom["asset"]]
    factor = np.where([asset.built_on_site for asset in classes], site.build_cost_factor, 1)
    cost_usd = (bom["quantity"] * bom["unit_usd"]).to_numpy(float) * factor
    live = bom["live"].map({month: month_number(month) for month in set(bom["live"])}).to_numpy()
    return cost_usd, cost_usd * sales_tax_rates(site, [asset.sales_taxed for asset in classes], live)


def sales_tax_rates(site: Site, is_taxed: ArrayLike, first_used: ArrayLike) -> Numbers:
    is_exempt = np.asarray(first_used) <= (site.sales_tax_exempt_until or 0)
    return np.where(np.asarray(is_taxed) & ~is_exempt, site.sales_tax_rate, 0.0)


def packages(plan: Plan) -> np.ndarray:
    """Of each line. An older plan has asset classes alone."""
    bom = plan.tables["bom"]
    return np.where(bom["package"] == "", bom["asset"], bom["package"])


def direct_usd(plan: Plan) -> Numbers:
    """Each line at catalogue prices, with markups as nothing."""
    return (plan.tables["bom"]["quantity"] * plan.tables["bom"]["unit_usd"]).to_numpy(float) * ~is_markup(plan)


def is_markup(plan: Plan) -> np.ndarray:
    """For each line of bom.csv."""
    bom, catalog = plan.tables["bom"], plan.study.catalog
    known = {(asset, item) for asset in catalog.assets for item, _ in catalog.markups_on(asset)}
    return np.array([line in known for line in zip(bom["asset"], bom["item"], strict=True)], bool)
