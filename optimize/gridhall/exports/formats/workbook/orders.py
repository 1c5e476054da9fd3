"""The sheets that put the bill in time: when each order is paid, and what owning it adds in tax and interest."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gridhall.checks.money.assets import charged_lots
from gridhall.checks.money.cash import cash_of, powered
from gridhall.checks.money.lines import line_costs_usd, packages
from gridhall.checks.operation import Operation
from gridhall.engineering.money.holding import Holding, Tenure, abatement_end
from gridhall.engineering.money.lead_times import LeadTimes, works_months
from gridhall.exports.formats.workbook.cells import PERCENT, Cell, Record, month_cell
from gridhall.exports.formats.workbook.rates import RateSheets, assessed_share_name
from gridhall.plan.editions import CASH_WHEN_PAID
from gridhall.plan.result import Plan
from gridhall.study.months import month_number

# The growth of equal instalments is a geometric series.
INTEREST = (
    "IF(discount_rate=0,0,{deposit_share}*(1+discount_rate)^({deposit_months_ahead}/12)"
    "+(1-{deposit_share})*(1+discount_rate)^({last_instalment_months_ahead}/12)"
    "*((1+discount_rate)^({instalments}/12)-1)/((1+discount_rate)^(1/12)-1)/{instalments}-1)"
)


def _of_lot(column: str) -> str:
    keys = ",".join(f"{{Bill of materials.{key}}},{{{key}}}" for key in ("campus", "package", "live"))
    return f"SUMIFS({{Bill of materials.{column}}},{keys})"


def _lot_sums(plan: Plan, usd: np.ndarray) -> dict[tuple[str, int], float]:
    lots = [packages(plan), plan.tables["bom"]["live"].map(month_number)]
    return dict(plan.tables["bom"].assign(usd=usd).groupby(lots)["usd"].sum().items())


def payment_rows(plan: Plan, campus: int) -> Iterator[Record]:
    """Each is a share of what the bill has for a package and a month."""
    prices_usd = _lot_sums(plan, np.sum(line_costs_usd(plan), axis=0))

    def row(package: str, live: int | None, kind: str, month: int, usd: float, dates: tuple[int, int]) -> Record:
        price_usd = prices_usd.get((package, live or 0))
        formula = f"{{share}}*({_of_lot('cost_usd')}+{_of_lot('sales_tax_usd')})"
        return {
            "campus": campus,
            "package": package,
            "live": month_cell(live) if live else "never",
            "kind": kind,
            "ordered": month_cell(dates[0], "input"),
            "powered": month_cell(dates[1], "input"),
            "month": month_cell(month, "input"),
            "share": Cell(usd / price_usd if price_usd else None, "", PERCENT, "input"),
            "paid_usd": Cell(usd, formula) if price_usd else Cell(usd, look="input"),
        }

    if plan.summary.edition < CASH_WHEN_PAID:
        yield from (row(name, live, "capital", live, usd, (live, live)) for (name, live), usd in prices_usd.items())
        return
    cash = cash_of(plan)
    for lot in cash.lots:
        dates = lot.ordered, month_number(month) if (month := powered(plan, lot)) else lot.ordered
        for kind, payments in (("capital", sorted(cash.payments(lot).items())), ("renewal", cash.renewals(lot))):
            yield from (row(lot.package, lot.used, kind, month, usd, dates) for month, usd in payments if usd)


def owning_rows(run: Operation, campus: int, rates: RateSheets) -> Iterator[Record]:
    """A row for each package, month of first use, and span of months with the same taxes."""
    plan, site = run.plan, run.plan.site
    costs_usd, abated_until = _lot_sums(plan, line_costs_usd(plan)[0]), _abated_until(plan)
    for package, live, usd in charged_lots(run):
        holding = Holding(plan.study, Tenure.of(site), plan.study.catalog.package(package), live)
        annuity, taxed = (rates.of_asset(holding.package.asset, key) for key in ("annuity_a_month", "sales_taxed"))
        tax_rate = f'IF({taxed}="yes",{rates.rate(campus, "sales_tax_rate")},0)'
        shares = site.it_assessed_shares if holding.asset.is_it else ()
        interest, first_tax_rate = _interest_cells(plan, holding), holding.sales_tax_rate(live)
        for first, until in _spans(holding, abated_until):
            age, is_abated = (first - live) % holding.life_months, first < abated_until
            year = min(age // 12, len(shares) - 1)
            assessed = Cell(shares[year], rates.rate(campus, assessed_share_name(year))) if shares else Cell(1)
            abated = Cell(site.property_tax_abatement, rates.rate(campus, "property_tax_abatement"))
            yield {
                "campus": campus,
                "package": package,
                "live": month_cell(live),
                "from": month_cell(first, "input"),
                "before": month_cell(until, "input"),
                "cabling_ahead_usd": Cell(round(usd - costs_usd.get((package, live), 0), 4), look="input"),
                "charged_usd": Cell(usd, f"{_of_lot('cost_usd')}+{{cabling_ahead_usd}}"),
                "sales_tax_exempt": Cell(first - age <= (site.sales_tax_exempt_until or 0), look="input"),
                "assessed_share": assessed._replace(shown_as=PERCENT),
                "abated_share": (abated if is_abated else Cell(0))._replace(shown_as=PERCENT),
                **interest,
                "monthly_sales_tax_usd": Cell(
                    usd * holding.annuity * holding.sales_tax_rate(first - age),
                    f'{{charged_usd}}*{annuity}*IF({{sales_tax_exempt}}="yes",0,{tax_rate})',
                ),
                "monthly_property_tax_usd": Cell(
                    usd * assessed.value * (1 - abated.value * is_abated) * site.property_tax_rate / 12,
                    f"{{charged_usd}}*{{assessed_share}}*(1-{{abated_share}})"
                    f"*{rates.rate(campus, 'property_tax_rate')}/12",
                ),
                "monthly_interest_usd": Cell(
                    usd * holding.annuity * interest["interest_share"].value * (1 + first_tax_rate),
                    f"{{charged_usd}}*{annuity}*{{interest_share}}"
                    + f"*(1+{tax_rate})" * (live > (site.sales_tax_exempt_until or 0)),
                ),
            }


def _abated_until(plan: Plan) -> int:
    return abatement_end(plan.study, plan.site.property_tax_abatement_years)


def _spans(holding: Holding, abated_until: int) -> Iterator[tuple[int, int]]:
    tenure, end = holding.tenure, holding.study.end_month
    years = len(tenure.it_assessed_shares) * holding.asset.is_it
    renewals = range(holding.live, end, holding.life_months) if years or tenure.sales_tax_exempt_until else ()
    cuts = {renewed + 12 * year for renewed in renewals for year in range(years or 1)} | {abated_until}
    return pairwise([holding.live, *sorted(month for month in cuts if holding.live < month < end), end])


def _interest_cells(plan: Plan, holding: Holding) -> dict[str, Cell]:
    study, package, live = plan.study, holding.package, holding.live
    paid = {live: 1.0}
    if plan.summary.edition >= CASH_WHEN_PAID:
        paid = LeadTimes(study, works_months(plan.site)).payments(package, live, study.start)
    growth = 1 + study.economics.discount_rate
    share = sum(part * growth ** ((live - month) / 12) for month, part in paid.items()) - 1
    return {
        "deposit_share": Cell(package.deposit_share, "", PERCENT, "input"),
        "deposit_months_ahead": Cell(live - min(paid), look="input"),
        "instalments": Cell(max(1, len(paid) - 1), look="input"),
        "last_instalment_months_ahead": Cell(live - max(paid), look="input"),
        "interest_share": Cell(share, INTEREST, PERCENT),
    }
