"""Plans side by side: why the first site won, what cost buys in time or carbon, and the cost in each future."""

from collections.abc import Iterable

import pandas as pd

from gridhall.exports.figures.chart import Chart, Trace, axis, line, money_axis, name_axis, plain, values
from gridhall.exports.palette import BLUE, INK, ORANGE, OTHER, SERIES
from gridhall.exports.rounded import dollars
from gridhall.exports.sentences.comparison import term_words

MOST_RUNNERS_UP = 6
AGAINST = {  # a column of tradeoffs.csv, the chart's title, and its axis
    "ready": ("ready", "Cost against the date when all is live", {"type": "date", "tickformat": "%b\n%Y"}),
    "carbon": ("co2_tonnes_per_year", "Cost against carbon", axis("Tonnes of CO₂ a year", tickformat=",~f")),
}


def differences(ranking: pd.DataFrame, terms: Iterable[str]) -> Chart | None:
    """Each runner-up's cost less that of the first row, by term. Small terms are added up."""
    priced = ranking[ranking.pv_cost_usd.notna()].head(1 + MOST_RUNNERS_UP).set_index("site")
    if len(priced) < 2:
        return None
    costs = priced.reindex(columns=[f"{term}_usd" for term in terms]).astype(float).fillna(0)
    more = (costs - costs.iloc[0]).iloc[1:]
    total = (priced.pv_cost_usd - priced.pv_cost_usd.iloc[0]).iloc[1:].astype(float)
    sizes = more.abs().max()
    more = more[sizes[sizes > max(0.5, 0.005 * sizes.max())].nlargest(len(SERIES) - 1).index]
    rest = total - more.sum(axis=1)
    colours = list(SERIES[: more.shape[1]])
    if rest.abs().max() > 0.5:
        more, colours = more.assign(all_else_usd=rest), [*colours, OTHER]
    x_axis, unit_usd = money_axis(f"More than {plain(priced.index[0])}", max(more.abs().sum(axis=1).max(), 1))
    places = list(range(len(more)))
    traces: list[Trace] = []
    for (column, usd), colour in zip(more.items(), colours, strict=True):
        term = plain(term_words(str(column).removesuffix("_usd")))
        bar = {"type": "bar", "orientation": "h", "name": term, "x": values(usd / unit_usd), "y": places}
        hover = {"hovertext": [f"{term}: {dollars(value)}" for value in usd], "hoverinfo": "text"}
        traces.append(bar | hover | {"marker": {"color": colour}})
    diamond = {"symbol": "diamond", "size": 12, "color": INK, "line": {"color": "white", "width": 1.5}}
    net = {"type": "scatter", "mode": "markers", "name": "in all", "x": values(total / unit_usd), "y": places}
    hover = {"hovertext": [f"in all: {dollars(usd)}" for usd in total], "hoverinfo": "text"}
    traces.append(net | {"marker": diamond} | hover)
    y_axis = name_axis(more.index, (f"<b>+{dollars(usd)}</b>" for usd in total))
    layout = {"barmode": "relative", "bargap": 0.35, "xaxis": x_axis, "yaxis": y_axis}
    table = pd.concat([total.rename("in_all_usd"), more], axis=1).reset_index()
    return Chart("What the runners-up cost more, by term", traces, layout, table, 70 + 48 * len(more))


def tradeoffs(points: pd.DataFrame) -> list[Chart]:
    charts = []
    for against, (column, title, x_axis) in AGAINST.items():
        rows = points[(points.against == against) & points.pv_cost_usd.notna() & points[column].notna()]
        if len(rows) < 2:
            continue
        rows = rows.sort_values([column, "pv_cost_usd"], kind="stable")
        y_axis, unit_usd = money_axis("Cost at present value", rows.pv_cost_usd.max())
        # Between two points only the dearer is on offer, so the curve is a staircase.
        curve = line(title, rows[column].tolist(), rows.pv_cost_usd / unit_usd, BLUE, shape="hv", width=1, dash="dot")
        names = [plain(site) for site in rows.site]
        labels = {
            "mode": "lines+markers+text",
            "marker": {"size": 9},
            "text": [name * (name != before) for name, before in zip(names, ["", *names], strict=False)],
            "textposition": [
                "top left" if 2 * number > len(names) - 1 else "top right" for number in range(len(names))
            ],
            "hovertext": [f"{name}: {dollars(usd)}" for name, usd in zip(names, rows.pv_cost_usd, strict=True)],
            "hoverinfo": "x+text",
            "cliponaxis": False,
            "showlegend": False,
        }
        if against == "ready":
            x_axis = x_axis | {"tickvals": curve["x"], "hoverformat": "%B %Y"}
        table = rows.assign(over_the_cheapest_usd=rows.pv_cost_usd - rows.pv_cost_usd.min()).drop(columns="against")
        layout = {"xaxis": x_axis, "yaxis": y_axis, "margin": {"l": 10, "r": 24, "t": 20, "b": 10}}
        charts.append(Chart(title, [curve | labels], layout, table))
    return charts


def scenario_costs(rows: pd.DataFrame, site: str, promised_site: str | None) -> Chart:
    """Beside the costs of the plan made for the promised dates. `rows` is scenarios.csv."""
    table = rows.reindex(columns=["scenario", "probability", "pv_cost_usd", "promised_pv_cost_usd"])
    plans = [(f"this plan, at {site}", table.pv_cost_usd, BLUE)]
    if promised_site:
        plans.append((f"as promised, at {promised_site}", table.promised_pv_cost_usd, ORANGE))
    x_axis, unit_usd = money_axis("Cost at present value", table.iloc[:, 2:].max().max())
    traces = []
    for name, costs_usd, colour in plans:
        bar = {"type": "bar", "orientation": "h", "name": plain(name, 44), "marker": {"color": colour}}
        place = {"x": values(costs_usd.fillna(0) / unit_usd), "y": list(range(len(table)))}
        labels = {"text": ["no schedule" if pd.isna(usd) else dollars(usd) for usd in costs_usd], "hoverinfo": "text"}
        traces.append(bar | place | labels)
    y_axis = name_axis(table.scenario, (f"{share:.0%} likely" for share in table.probability))
    layout = {"xaxis": x_axis, "yaxis": y_axis, "barmode": "group"}
    return Chart("Cost in each scenario", traces, layout, table, 60 + 52 * len(table))
