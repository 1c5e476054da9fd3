"""The bill of materials as formulas. Their stored results are the check's own sums."""

from collections.abc import Iterator

from gridhall.checks.money.lines import is_markup, line_costs_usd
from gridhall.engineering.money.finance import annuity_share
from gridhall.exports.formats.workbook.cells import CENTS, SHARE, Cell, Record, month_cell
from gridhall.exports.formats.workbook.rates import ITEM_KEY, RateSheets
from gridhall.plan.result import Plan
from gridhall.study.months import month_number
from gridhall.study.schema import Study

SHARED: Record = {"campus": 0, "site": ""}  # what belongs to no one campus
UNIT_PRICE = "INDEX({Prices.unit_price_usd},MATCH({item_number},{Prices.item_number},0))"
MARKED_UP = (
    "SUMIFS({Bill of materials.direct_usd},{Bill of materials.campus},{campus},"
    "{Bill of materials.live},{live},{Bill of materials.package},{package})"
)


def bill_rows(plan: Plan, campus: int, rates: RateSheets) -> Iterator[Record]:
    lines = plan.tables["bom"].to_dict("records")
    for line, markup, cost_usd, tax_usd in zip(lines, is_markup(plan), *line_costs_usd(plan), strict=True):
        on_site, taxed = (rates.of_asset(line["asset"], column) for column in ("built_on_site", "sales_taxed"))
        factor = f'IF({on_site}="yes",{rates.rate(campus, "build_cost_factor")},1)'
        cost = Cell(cost_usd, f"{{quantity}}*{{unit_price_usd}}*{factor}")
        tax = Cell(tax_usd, f'{{cost_usd}}*IF({taxed}="yes",{rates.rate(campus, "sales_tax_rate")},0)')
        tax = Cell(0.0) if month_number(line["live"]) <= (plan.site.sales_tax_exempt_until or 0) else tax
        row = {"campus": campus, "site": plan.campus.site} | _line(plan.study, line, cost, tax, rates)
        if markup:
            row["quantity"] = Cell(line["quantity"], MARKED_UP, CENTS)
            row |= {"unit_price_usd": Cell(line["unit_usd"], UNIT_PRICE, SHARE), "direct_usd": Cell(0.0)}
        yield row


def shared_bill_rows(plan: Plan, rates: RateSheets) -> Iterator[Record]:
    """The links between campuses, which no site's factor or tax touches."""
    for line in plan.tables["bom"].query("site == ''").to_dict("records"):
        cost = Cell(line["quantity"] * line["unit_usd"], "{quantity}*{unit_price_usd}")
        yield SHARED | _line(plan.study, line, cost, Cell(0.0), rates)


def _line(study: Study, line: Record, cost: Cell, tax: Cell, rates: RateSheets) -> Record:
    asset = study.catalog.assets[line["asset"]]
    share = annuity_share(study.economics.discount_rate, asset.life_years)
    annuity, upkeep = (rates.of_asset(line["asset"], column) for column in ("annuity_a_month", "maintenance_a_year"))
    return {
        "live": month_cell(month_number(line["live"])),
        "part": line["part"],
        "asset": line["asset"],
        "item_number": rates.item_numbers[tuple(line[key] for key in ITEM_KEY)],
        "item": line["item"],
        "quantity": Cell(line["quantity"], "", CENTS, "input"),
        "unit": line["unit"],
        "unit_price_usd": Cell(line["unit_usd"], UNIT_PRICE, CENTS),
        "cost_usd": cost,
        "sales_tax_usd": tax,
        "mark": line["mark"],
        "monthly_annuity_usd": Cell(cost.value * share, f"{{cost_usd}}*{annuity}"),
        "monthly_sales_tax_usd": Cell(tax.value * share, f"{{sales_tax_usd}}*{annuity}"),
        "monthly_maintenance_usd": Cell(cost.value * asset.maintenance_share / 12, f"{{cost_usd}}*{upkeep}/12"),
        "direct_usd": Cell(line["quantity"] * line["unit_usd"], "{quantity}*{unit_price_usd}"),  # markups follow it
        "package": line["package"] or line["asset"],
        "ordered": month_cell(month_number(line["ordered"] or line["live"])),
    }
