"""bom.csv, supply.csv and plant.csv: all that is bought, and the month in which it is first used."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from gridhall.assembly.site import BuiltSite
from gridhall.design.option import Option
from gridhall.design.supply import connection
from gridhall.engineering.money.bill import Line, Purchase
from gridhall.engineering.money.cash import Cash
from gridhall.engineering.money.holding import Holding, Tenure
from gridhall.engineering.money.lead_times import commissioning_months
from gridhall.equipment.catalog import Catalog
from gridhall.model.decisions import Decisions, Stage
from gridhall.plan.columns import COLUMNS, MARKUPS, RACK_PACKAGES
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.months import month_number, month_text

NOTHING = Stage(False, 0, 0, False, False, 0, {}, {}, {}, 0, 0)


@dataclass(frozen=True)
class Order:
    live: int
    part: str
    purchase: Purchase
    cluster: str = ""


def growth(decisions: Decisions) -> Iterator[tuple[int, Stage, Stage]]:
    """Each period's first month, with what stood before it and what stands in it."""
    periods = decisions.option.periods
    return zip((period.start for period in periods), (NOTHING, *decisions.stages), decisions.stages, strict=False)


def bought_steps(decisions: Decisions) -> Iterator[tuple[int, Feed, FeedStep]]:
    for month, before, now in growth(decisions):
        for feed in decisions.option.feeds:
            for step in feed.steps[before.feed_steps.get(feed.name, 0) : now.feed_steps[feed.name]]:
                yield month, feed, step


def orders(site: BuiltSite) -> list[Order]:
    """All but the fabric's cables."""
    of_the_campus = "" if site.decisions.clusters else site.name
    found = [replace(one, cluster=of_the_campus) for one in _campus_orders(site.decisions)]
    for part in site.parts:
        own = [Order(part.opened, "campus", part.decisions.buildings.opening.purchase)]
        own += [
            Order(part.opened, "site works", part.purchase),
            *(_cluster_orders(part) if part in site.clusters else ()),
        ]
        found += [replace(one, cluster=part.name if part.shared else of_the_campus) for one in own]
    return found


def _campus_orders(decisions: Decisions) -> Iterator[Order]:
    option = decisions.option
    yield Order(option.study.first_month, "land", option.site_data.land)
    yield from (Order(month, "feeds", connection(feed, step)) for month, feed, step in bought_steps(decisions))
    for month, before, now in growth(decisions):
        for name, steps in now.plant_steps.items():
            plant, had = option.plants[name], before.plant_steps.get(name, 0)
            first_step = bool(steps and not had) if name == "gas" else now.opened - before.opened
            yield Order(month, f"{name} plant", plant.step * (steps - had) + plant.spare * first_step)


def _cluster_orders(cluster: BuiltSite) -> Iterator[Order]:
    decisions, halls = cluster.decisions, cluster.halls
    option, design = decisions.option, decisions.option.cluster
    pods = Counter((pod.live, pod.kit) for hall in halls for pod in hall.pods)
    yield from (Order(month, "pods", kit.frame.purchase * count) for (month, kit), count in pods.items())
    yield from (Order(hall.live, "halls", hall.fill.opening.purchase) for hall in halls)
    for block in cluster.bought:
        yield Order(block.live, "halls", block.housing.purchase)
        yield from (Order(block.live, f"{name} plant", one) for name, one in block.housing.plant.purchases.items())
    for month, before, now in growth(decisions):
        racks = now.racks - before.racks
        yield Order(
            month, "campus", design.top(option.cores).late.purchase * (now.core_complete - before.core_complete)
        )
        yield Order(month, "racks", design.pod.rack.purchase * racks)
        yield Order(month, "smoothing", option.mixes[decisions.mix].purchase * (racks / design.racks))
        yield Order(month, "halls", design.power_groups[design.group_pods] * (now.later_groups - before.later_groups))


def cable_charges(cluster: BuiltSite, cables_usd: float) -> list[Order]:
    """The cables as the cost counts them: each link's least price with its pod or hall, and the rest from the start."""
    option, least_usd = cluster.decisions.option, defaultdict[int, float](float)
    for hall in cluster.halls:
        least_usd[hall.live] += hall.fill.uplinks_usd
        for pod in hall.pods:
            least_usd[pod.live] += option.cluster.least_cables_usd[pod.kit]
    least_usd[option.study.first_month] += cables_usd - sum(least_usd.values())
    lots = {month: Line("cabling", "cables", 1, "lot", usd, "derived") for month, usd in least_usd.items()}
    return [Order(month, "cables", Purchase((lot,))) for month, lot in lots.items()]


def usd_by(placed_orders: Sequence[Order], month: int) -> float:
    return sum(order.purchase.usd for order in placed_orders if order.live <= month)


def catalogue_usd(placed_orders: Sequence[Order]) -> dict[tuple[str, int], float]:
    """By package and month of first use."""
    totals: dict[tuple[str, int], float] = defaultdict(float)
    for order in placed_orders:
        for package, usd in order.purchase.usd_by_package.items():
            totals[package, order.live] += usd
    return totals


def markup_orders(catalog: Catalog, placed_orders: Sequence[Order]) -> Iterator[Order]:
    """For the bill alone: `Ownership` charges them with the direct cost."""
    for cluster in dict.fromkeys(order.cluster for order in placed_orders):
        for (package, live), usd in catalogue_usd([one for one in placed_orders if one.cluster == cluster]).items():
            for item, markup in catalog.markups_on(asset := catalog.package(package).asset):
                line = Line(asset, item, usd, "USD", markup.share, markup.mark_of("share"), package)
                yield Order(live, MARKUPS, Purchase((line,) if markup.share else ()), cluster)


def cash_of(option: Option, placed_orders: Sequence[Order]) -> Cash:
    return Cash(option.study, option.site, [(*key, usd) for key, usd in catalogue_usd(placed_orders).items()])


def bom_table(option: Option, placed_orders: Sequence[Order], cash: Cash) -> pd.DataFrame:
    study, tenure = option.study, Tenure.of(option.site)
    lines = pd.DataFrame(
        {
            "live": order.live,
            "part": order.part,
            "cluster": order.cluster,
            **line._asdict(),
            "package": line.package or line.asset,
        }
        for order in (*placed_orders, *markup_orders(study.catalog, placed_orders))
        for line in order.purchase.lines
    )
    keys = ["live", "part", "asset", "item", "unit", "unit_usd", "mark", "package", "cluster"]
    bom = lines[lines.quantity > 0].groupby(keys, as_index=False).quantity.sum()
    lots = list(zip(bom.package.tolist(), bom.live.tolist(), strict=True))
    held = {lot: Holding(study, tenure, study.catalog.package(lot[0]), lot[1]) for lot in set(lots)}
    bom["cost_usd"] = bom.quantity * bom.unit_usd * [held[lot].cost_factor for lot in lots]
    bom["sales_tax_usd"] = bom.cost_usd * [held[lot].sales_tax_rate(lot[1]) for lot in lots]
    bom["ordered"], bom["live"] = [month_text(cash.ordered(*lot)) for lot in lots], bom.live.map(month_text)
    return bom[[held[lot].cost_factor > 0 for lot in lots]]  # the rest is a landlord's


def rack_orders(racks: pd.DataFrame, cash: Cash) -> list[str]:
    """The month in which each rack is ordered. Blank for one that is installed already."""
    lots = list(zip(racks["kind"].map(RACK_PACKAGES), racks["live"], strict=True))
    months = {lot: month_text(cash.ordered(lot[0], month_number(lot[1]))) if lot[0] else "" for lot in set(lots)}
    return [months[lot] for lot in lots]


def supply_table(decisions: Decisions) -> pd.DataFrame:
    site = decisions.option.site.name
    rows = [
        (
            site,
            feed.name,
            feed.substation,
            float("inf") if step.total_mw is None else step.total_mw,
            month_text(step.ready - commissioning_months(decisions.option.study)),
            month_text(month),
            step.connection_usd,
        )
        for month, feed, step in bought_steps(decisions)
    ]
    return pd.DataFrame(rows, columns=["site", "feed", "substation", "total_mw", "ready", "live", "connection_usd"])


def plant_table(site: BuiltSite) -> pd.DataFrame:
    of_the_campus, plants, rows = "" if site.decisions.clusters else site.name, site.decisions.option.plants, []
    for month, before, now in growth(site.decisions):
        for name, steps in now.plant_steps.items():
            rows.append((name, month, steps - before.plant_steps.get(name, 0), plants[name].step_kw, "", of_the_campus))
    for cluster in site.clusters:
        for block, plants in ((block, cluster.decisions.option.plants) for block in cluster.bought):
            own, where = block.housing.plant, (block.place.name, cluster.name)
            rows += [(name, block.live, own.added_steps(name), plants[name].step_kw, *where) for name in own.steps]
    table = pd.DataFrame(rows, columns=list(COLUMNS["plant"])).sort_values("live", kind="stable")
    keys = [key for key in table if key != "steps"]
    table = table.groupby(keys, as_index=False, sort=False)["steps"].sum().query("steps > 0")
    return table.assign(live=table["live"].map(month_text))
