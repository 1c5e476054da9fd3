"""What the bill costs to own in each month: annuities, taxes, upkeep, interest, and orders that lie idle."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import Numbers
from gridhall.checks.money.lines import direct_usd, line_costs_usd, packages, sales_tax_rates
from gridhall.checks.operation import Operation
from gridhall.engineering.money.cash import placed_orders
from gridhall.engineering.money.lead_times import commissioning_months, installation_months, works_months
from gridhall.plan.editions import CASH_WHEN_PAID
from gridhall.plan.result import Plan


def cabling_ahead_usd(run: Operation) -> Numbers:
    """What layouts add to the price of cables is charged from the start, though some are bought later."""
    is_scaled = run.plan.study.catalog.assets["cabling"].built_on_site
    return run.scheduled("cabling_ahead_usd") * (run.plan.site.build_cost_factor if is_scaled else 1)


def owning_usd(run: Operation) -> dict[str, Numbers]:
    plan, site = run.plan, run.plan.site
    terms: dict[str, Numbers] = defaultdict(lambda: np.zeros(len(run.months)))
    abated_years = site.property_tax_abatement_years
    is_abated = run.numbers - run.numbers[0] < (math.inf if abated_years is None else round(12 * abated_years))
    for package, live, usd in charged_lots(run):
        name = plan.study.catalog.package(package).asset
        asset, payment = plan.study.catalog.assets[name], _annuity(plan, name)
        owned_usd, age = usd * (run.numbers >= live), np.maximum(0, run.numbers - live)
        if asset.life_years:  # it is renewed, and is then new again
            age %= max(1, round(12 * asset.life_years))
        shares = np.array(site.it_assessed_shares if asset.is_it and site.it_assessed_shares else [1])
        assessed_usd = owned_usd * shares[np.minimum(age // 12, len(shares) - 1)]
        terms[name] += payment * owned_usd
        terms["sales_tax"] += payment * owned_usd * sales_tax_rates(site, asset.sales_taxed, run.numbers - age)
        terms["property_tax"] += (
            assessed_usd * site.property_tax_rate / 12 * (1 - site.property_tax_abatement * is_abated)
        )
        terms["maintenance"] += owned_usd * asset.maintenance_share / 12
        terms["interest"] += payment * owned_usd * _taxed(plan, name, live) * interest_share(plan, package, live)
    return {name: terms[name] for name in plan.study.catalog.assets} | terms


def charged_lots(run: Operation) -> Iterator[tuple[str, int, float]]:
    """By package and month of first use, with markups."""
    plan, names = run.plan, packages(run.plan)
    live, cost_usd = plan.tables["bom"]["live"].to_numpy(), line_costs_usd(plan)[0]
    for package in np.unique(names).tolist():
        added_usd = run.added(live[names == package], cost_usd[names == package])
        if package == "cabling":
            added_usd += np.diff(cabling_ahead_usd(run), prepend=0)
        yield from ((package, int(run.numbers[at]), added_usd[at]) for at in np.flatnonzero(added_usd))


def _annuity(plan: Plan, asset: str) -> float:
    """Equal payments, each at the start of a month, whose present value is the price."""
    discount = (1 + plan.study.economics.discount_rate) ** (-1 / 12)
    if (life_years := plan.study.catalog.assets[asset].life_years) is None:
        return 1 - discount
    return 1 / (12 * life_years) if discount > 1 - 1e-10 else (1 - discount) / (1 - discount ** (12 * life_years))


def _taxed(plan: Plan, asset: str, live: int) -> float:
    return 1 + float(sales_tax_rates(plan.site, plan.study.catalog.assets[asset].sales_taxed, live))


def interest_share(plan: Plan, name: str, live: int) -> float:
    """On the deposit and on each instalment, from its month until first use."""
    if plan.summary.edition < CASH_WHEN_PAID:
        return 0
    study, package = plan.study, plan.study.catalog.package(name)
    due = live - installation_months(study, live) - package.install_months
    due -= 0 if study.catalog.assets[package.asset].is_it else commissioning_months(study)
    lead = works_months(plan.site) if package.lead_weeks is None else math.ceil(package.lead_weeks * 12 / 52)
    ordered, delivered = max(study.start, due - lead), max(study.start, due)
    instalments = np.arange(min(ordered + 1, delivered), delivered + 1)[-(package.balance_months or 0) :]
    growth = (1 + study.economics.discount_rate) ** (1 / 12)
    balance = np.mean(growth ** (live - instalments))
    return package.deposit_share * growth ** (live - ordered) + (1 - package.deposit_share) * balance - 1


def idle_orders_usd(run: Calendar) -> Numbers:
    """An earlier plan's orders are charged from their planned months. Cables wait with their switches."""
    plan, catalog = run.plan, run.plan.study.catalog
    ordered_usd: dict[str, Numbers] = defaultdict(lambda: np.zeros(len(run.months)))
    charge_usd: dict[str, Numbers] = defaultdict(lambda: np.zeros(len(run.months)))
    for order in placed_orders(plan.study, plan.site):
        asset, due_usd = catalog.package(order.package).asset, order.usd * (run.numbers >= order.live)
        price = 1 + sum(markup.share for _, markup in catalog.markups_on(asset))
        price *= plan.site.build_cost_factor if catalog.assets[asset].built_on_site else 1
        price *= _taxed(plan, asset, order.live) * (1 + interest_share(plan, order.package, order.live))
        ordered_usd[order.package] += due_usd
        charge_usd["network" if order.package == "cabling" else order.package] += (
            due_usd * price * _annuity(plan, asset)
        )
    idle_usd = np.zeros(len(run.months))
    for package, usd in charge_usd.items():
        used_usd = run.total(plan.tables["bom"]["live"], direct_usd(plan) * (packages(plan) == package))
        idle_usd += usd * np.maximum(0, ordered_usd[package] - used_usd) / np.maximum(ordered_usd[package], 1e-9)
    return idle_usd
