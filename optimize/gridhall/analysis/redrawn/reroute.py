"""The cables of moved racks, routed and cut again by the rules that made the plan."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gridhall.checks.fabric.cables import shortest_routes_m
from gridhall.checks.faults import TOLERANCE_M, Numbers
from gridhall.engineering.fabric.cables import CableStock, cable_purchase, cable_stock
from gridhall.engineering.money.finance import discount_factors
from gridhall.engineering.money.holding import Holding, Tenure
from gridhall.engineering.money.ownership import owning_terms
from gridhall.plan.clusters import each_rack
from gridhall.plan.editions import TRAYS_ARE_COUNTED
from gridhall.plan.result import Plan
from gridhall.study.months import month_number

ENDS = ["from_rack", "to_rack"]
ORDER = ["medium", "length_m", "reach_m"]


@dataclass(frozen=True)
class Rerouted:
    cables: pd.DataFrame  # a row for each pair of racks and kind of cable
    figures: dict[str, float]


def reroute(before: Plan, after: Plan, moved: set[str]) -> Rerouted:
    """`after` has the racks and trays as drawn. Cables of a rack that it lacks are dropped, with no credit."""
    keys = ["tier", *ENDS, "gbps", "route_m", "via", *ORDER, "trunk", "serves"]
    old = _with_trunks(before).groupby(keys, as_index=False, sort=False).links.sum()
    old = old[old[ENDS].isin(set(after.tables["racks"].rack)).all(axis=1)].reset_index(drop=True)
    new, racks = old.copy(), before.tables["racks"].set_index("rack")
    # A rack that leaves its row parts those that were bayed to it.
    edited = racks.pod[racks.index.isin(moved) | ~racks.index.isin(after.tables["racks"].rack)]
    in_pod = (old.tier == "node-leaf") & old.from_rack.map(racks.pod).isin(edited)
    new.loc[in_pod & (old.via != ""), "via"] = _node_vias(after, old[in_pod & (old.via != "")])
    own = (in_pod | old[ENDS].isin(moved).any(axis=1)).to_numpy()
    was_m, now_m = np.zeros((2, len(old)))
    was_m[own], now_m[own] = _routes_m(before, old[own]), _routes_m(after, new[own])
    lost, turned = ~np.isfinite(now_m), (new.via != old.via).to_numpy()
    changed = ~lost & (turned | _differ(was_m, now_m))
    new.loc[changed, "route_m"] = now_m[changed].round(4)

    trunks = old[old.tier != "node-leaf"]
    reach = trunks[["trunk", "serves", "via", "from_rack"]].drop_duplicates()
    reach = reach.merge(trunks[["serves", "to_rack"]].drop_duplicates())
    reach = reach[reach.trunk.isin(reach.trunk[reach[ENDS].isin(moved).any(axis=1)])]
    for plan, cut_m in ((before, was_m), (after, now_m)):
        longest_m = pd.Series(_routes_m(plan, reach)).replace(np.inf, np.nan).groupby(reach.trunk.to_numpy()).max()
        cut_m[trunks.index] = trunks.trunk.map(longest_m).fillna(0)
    recut = ~lost & (now_m > 0) & (turned | _differ(was_m, now_m))
    if before.summary.edition >= TRAYS_ARE_COUNTED:  # a cable's route is its trunk's
        new.loc[recut, "route_m"] = now_m[recut].round(4)
    for (switch, gbps, via), rows in new[recut].groupby([_switches(before, new[recut]), "gbps", "via"]):
        stock = _stock(before, switch, gbps, via)
        was, now, ordered = (
            np.minimum(stock.pick(m), len(stock.length_m) - 1)
            for m in (was_m[rows.index], now_m[rows.index], rows.length_m)
        )
        # A length with an allowance in it is never shortened. An older plan's, between buildings, allows for any hub.
        indoors = rows.from_rack.map(racks.hall) == rows.to_rack.map(racks.hall)
        picked = np.where((was >= ordered) & (indoors | (via != "")), now, np.maximum(now, ordered))
        fresh = (picked != ordered) | turned[rows.index]
        for column in ORDER:
            new.loc[rows.index[fresh], column] = getattr(stock, column)[picked[fresh]]
    counts = {
        "links_rerouted": int(old.links[changed].sum()),
        "links_recut": int(old.links[new.length_m != old.length_m].sum()),
        "links_unrouted": int(old.links[lost].sum()),
        "cable_m": round(float(old.links @ (new.length_m - old.length_m)), 3),
    }
    return Rerouted(new, counts | _cost(before, old[recut], new[recut]))


def _with_trunks(plan: Plan) -> pd.DataFrame:
    """A `trunk` is cut to one length, with which it can reach every rack that `serves` alike."""
    cables, racks = plan.tables["cables"], plan.tables["racks"].set_index("rack")
    hall, to_spines = cables.from_rack.map(racks.hall).fillna(""), cables.tier == "leaf-spine"
    start, column = cables.from_rack.map(racks.pod).fillna(""), ""
    if plan.summary.edition >= TRAYS_ARE_COUNTED:  # each column of spines has trunks of its own
        spine = cables.to_device.where(to_spines, cables.from_device)
        start, column = cables.from_rack, spine.map({name: name.rpartition(".")[2] for name in spine.unique()})
    serves = cables.tier + "|" + hall + "|" + column
    return cables.assign(serves=serves, trunk=serves + "|" + start.where(to_spines, ""))


def _node_vias(plan: Plan, cables: pd.DataFrame) -> pd.Series:
    """Directly along bayed racks, where that is no dearer than over the tray."""
    vias, limit_m = pd.Series("tray", cables.index), plan.study.fabric.max_node_cable_m
    for (switch, gbps), rows in cables.groupby([_switches(plan, cables), "gbps"]):
        direct_m, tray_m = (_routes_m(plan, rows.assign(via=via)) for via in ("direct", "tray"))
        direct_usd = _stock(plan, switch, gbps, "direct").price_usd(direct_m, limit_m)
        tray_usd = _stock(plan, switch, gbps, "tray").price_usd(tray_m, limit_m)
        is_direct = np.isfinite(direct_m) & (direct_usd <= tray_usd)
        vias[rows.index[is_direct]] = "direct"
    return vias


def _switches(plan: Plan, cables: pd.DataFrame) -> pd.Series:
    return cables.from_rack.map(each_rack(plan, "switch").to_dict()).fillna(plan.campus.switch)


def _stock(plan: Plan, switch: str, gbps: int, via: str) -> CableStock:
    """An older plan's cables have no `via`, and buy no trays."""
    catalog, model = plan.study.catalog, plan.study.catalog.switches[switch]
    return cable_stock(catalog, model, int(gbps), "duct" if "duct" in via else "tray" if via == "tray" else "direct")


def _differ(was_m: Numbers, now_m: Numbers) -> np.ndarray:
    return ~np.isclose(now_m, was_m, rtol=0, atol=TOLERANCE_M / 10)


def _routes_m(plan: Plan, pairs: pd.DataFrame) -> Numbers:
    if pairs.empty:
        return np.empty(0)
    return shortest_routes_m(replace(plan, tables={**plan.tables, "cables": pairs}))


def _cost(plan: Plan, old: pd.DataFrame, new: pd.DataFrame) -> dict[str, float]:
    """A cable is bought with the later of its two racks, or in an older plan on the first demand date."""
    study, tenure = plan.study, Tenure.of(plan.site)
    old, new = (table[old.medium.isin(study.catalog.media)] for table in (old, new))
    live = plan.tables["racks"].set_index("rack").live.map(month_number)
    bought = np.maximum(old.from_rack.map(live), old.to_rack.map(live)).where(old.via != "", study.first_month)
    cash_usd = pv_usd = 0.0
    for month, rows in old.groupby(bought):
        more_usd = cable_purchase(study.catalog, new.loc[rows.index]).usd - cable_purchase(study.catalog, rows).usd
        held = Holding(study, tenure, study.catalog.package("cabling"), int(month))
        cash_usd += more_usd * held.marked_up * (1 + held.sales_tax_rate(held.live))
        pv_usd += more_usd * np.sum(
            sum(owning_terms(held).values()) * discount_factors(study, held.live, study.end_month)
        )
    return {"capex_usd": round(float(cash_usd), 2), "pv_usd": round(float(pv_usd), 2)}
