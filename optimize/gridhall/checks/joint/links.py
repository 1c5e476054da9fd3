"""What belongs to no one campus: the links between them, and the serving of regions."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from gridhall.checks.calendar import Calendar
from gridhall.checks.dates import TOLERANCE_GPUS
from gridhall.checks.faults import TOLERANCE_SHARE, TOLERANCE_USD, Numbers, differs, disagreements, figure
from gridhall.checks.rows import numbers
from gridhall.engineering.fabric.long_haul import LINK_ASSET, Reach, link, reach
from gridhall.engineering.money.finance import annuity_share
from gridhall.plan.campuses import SHARED_COLUMNS
from gridhall.plan.editions import CASH_WHEN_PAID
from gridhall.plan.result import Plan
from gridhall.plan.split import CampusPart
from gridhall.study.campus_studies import regional_demand
from gridhall.study.months import HOURS_PER_MONTH, month_text

Parts = Sequence[CampusPart]


class SharedCosts(Calendar):
    """Dollars by month, at the study's prices. Only who serves whom comes from serving.csv."""

    def __init__(self, plan: Plan, parts: Parts) -> None:
        super().__init__(plan)
        study, asset = plan.study, plan.study.catalog.assets[LINK_ASSET]
        sites = [study.site(part.site) for part in parts]
        self.links = {(one.name, other.name): link(study, one, other) for one, other in combinations(sites, 2)}
        self.reaches = {(one.name, site.name): reach(study, site, one) for one in study.regions for site in sites}
        self.capex_usd = sum(fibre.capex_usd for fibre in self.links.values())
        self.upkeep_share = asset.maintenance_share / 12
        self.link_share = annuity_share(study.economics.discount_rate, asset.life_years) + self.upkeep_share
        dates = np.array([month_text(step.by) for step in study.demand])
        self._due = dates[np.searchsorted(dates, self.months, side="right") - 1]
        self.serving_usd = np.zeros(len(self.months))
        for row in plan.tables["serving"].itertuples():
            if (way := self.reaches.get((row.region, row.site))) and row.gpus > 0:
                self.serving_usd += self.served_usd(row.by, row.gpus, way)
        self.links_usd = np.full(len(self.months), self.capex_usd * self.link_share)
        self.pv_terms_usd = {"links": self.links_usd @ self.discount, "serving": self.serving_usd @ self.discount}

    def served_usd(self, by: str, gpus: float, way: Reach) -> Numbers:
        return np.where(self._due == by, gpus * way.usd_per_gpu_hour * HOURS_PER_MONTH, 0)

    def cashflow_faults(self) -> Iterator[str]:
        cashflow = self.plan.tables["cashflow"]
        rows = cashflow[cashflow["site"] == ""].sort_values("month")
        if rows["month"].tolist() != self.months.tolist() or not set(SHARED_COLUMNS) <= set(rows):
            yield f"cashflow.csv must have a row with no site for each month, with {' and '.join(SHARED_COLUMNS)}"
            return
        charge_usd = self.links_usd + self.serving_usd
        true = dict.fromkeys((column for column in rows if column.endswith("_usd")), 0 * charge_usd) | {
            "capex_usd": self.added(self.months[:1], self.capex_usd),
            "committed_usd": self.total(
                self.months[:1], self.capex_usd * (self.plan.summary.edition >= CASH_WHEN_PAID)
            ),
            "opex_usd": self.capex_usd * self.upkeep_share + self.serving_usd,
            "charge_usd": charge_usd,
            "discount_factor": self.discount,
            "pv_usd": charge_usd * self.discount,
            "links_usd": self.links_usd,
            "serving_usd": self.serving_usd,
        }
        for column, values in true.items():
            stated, margin = numbers(rows, column).to_numpy(), TOLERANCE_USD * column.endswith("_usd")
            for at, month in self.onsets(differs(stated, values, margin, TOLERANCE_SHARE))[:1]:
                yield (
                    f"cashflow.csv has {column} = {figure(stated[at])} for links and serving in {month}; "
                    f"the study gives {figure(values[at])}"
                )
        for column in SHARED_COLUMNS:
            if numbers(cashflow[cashflow["site"] != ""], column).ne(0).any():
                yield f"cashflow.csv charges {column} to a campus; it belongs in the rows with no site"


def link_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    ledger = SharedCosts(plan, parts)
    wanted = dict(ledger.links)
    prices_usd = sorted(fibre.capex_usd for fibre in wanted.values())
    for row in plan.tables["links"].itertuples():
        name = f"the link from {row.from_site} to {row.to_site}"
        if fibre := wanted.pop((row.from_site, row.to_site), None) or wanted.pop((row.to_site, row.from_site), None):
            true = vars(fibre) | {"pv_usd": fibre.capex_usd * ledger.link_share * ledger.discount.sum()}
            yield from disagreements(f"{name} in links.csv", row, true, "the study")
        else:
            yield f"links.csv has {name} twice, or it joins no two campuses of the plan"
    for one, other in wanted:
        yield f"links.csv has no link from {one} to {other}"
    bom = plan.tables["bom"][plan.tables["bom"]["site"] == ""]
    stated = (bom["cost_usd"] + bom["sales_tax_usd"], bom["quantity"] * bom["unit_usd"])
    if len(bom) != len(prices_usd) or any(differs(sorted(usd), prices_usd).any() for usd in stated):
        yield f"bom.csv must have a line with no site for each link, at ${sum(prices_usd):,.0f} in all"


def latency_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    reaches = SharedCosts(plan, parts).reaches
    limits_ms = {region.name: region.max_latency_ms for region in plan.study.regions}
    for row in plan.tables["serving"].itertuples():
        if way := reaches.get((row.region, row.site)):
            limit_ms = limits_ms[row.region]
            if limit_ms is not None and way.latency_ms > limit_ms and row.gpus > 0:
                yield f"{row.site} serves {row.region} at {way.latency_ms:,.1f} ms; max_latency_ms is {limit_ms:g}"
            true = {"latency_ms": way.latency_ms, "max_latency_ms": np.nan if limit_ms is None else limit_ms}
            yield from disagreements(f"serving.csv, for {row.region} from {row.site},", row, true, "the study")


def serving_faults(plan: Plan, parts: Parts) -> Iterator[str]:
    ledger, serving = SharedCosts(plan, parts), plan.tables["serving"]
    dates = [month_text(step.by) for step in plan.study.demand]
    for number, row in enumerate(serving.itertuples(), 2):
        if not ((way := ledger.reaches.get((row.region, row.site))) and row.by in dates and row.gpus >= 0):
            yield f"serving.csv, row {number} needs a known region, campus and demand date, and 0 GPUs or more"
            continue
        pv_usd = ledger.served_usd(row.by, row.gpus, way) @ ledger.discount
        true = {"usd_per_gpu_hour": way.usd_per_gpu_hour, "pv_usd": pv_usd}
        yield from disagreements(f"serving.csv, row {number}", row, true, "the study")
    if not plan.study.regions:
        return
    sides = (
        ("region", "is served", "demand", regional_demand(plan.study)),
        ("site", "serves", "share", {part.site: part.demand_gpus for part in parts}),
    )
    for column, verb, noun, demand in sides:
        served = serving.groupby([column, "by"])["gpus"].sum()
        for name, share in demand.items():
            for by, due in zip(dates, share, strict=True):
                if abs((gpus := served.get((name, by), 0)) - due) > TOLERANCE_GPUS:
                    yield f"in serving.csv, {name} {verb} {gpus:,.0f} GPUs by {by}; its {noun} is {due:,}"
