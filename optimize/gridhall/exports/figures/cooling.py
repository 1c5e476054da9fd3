"""PUE and water through the site's weather year."""

from itertools import accumulate

import numpy as np
import pandas as pd

from gridhall.checks.cluster_run import power_heat_share
from gridhall.checks.cooling.heat import rack_heats
from gridhall.engineering.cooling.paths import daily_means, hourly_paths
from gridhall.exports.figures.chart import Chart, Trace, axis, band, line
from gridhall.exports.palette import BLUE, INK, PALE_BLUE, RED
from gridhall.exports.rounded import MONTH_NAMES
from gridhall.plan.result import Plan
from gridhall.study.contracts import DAYS_IN_MONTH

MONTH_STARTS = tuple(accumulate(DAYS_IN_MONTH[:-1], initial=0))


def cooling(plan: Plan) -> list[Chart]:
    """For the finished campus at rated load. There are none for a site with no weather file."""
    if plan.site.weather is None:
        return []
    campus, racks = plan.campus, rack_heats(plan)
    liquid, air = hourly_paths(plan.study, plan.site, campus.rack, campus.cooling)
    liquid_kw, air_kw = sum(rack.liquid_kw for rack in racks), sum(rack.air_kw for rack in racks)
    air_kw += power_heat_share(plan) * (liquid_kw + air_kw)
    cooling_share = (liquid.electric_kw * liquid_kw + air.electric_kw * air_kw) / (campus.it_mw * 1000)
    # Losses and house loads do not follow the weather, so the plan's own PUE places the curve.
    pue = campus.pue + cooling_share - cooling_share.mean()
    water_m3 = daily_means(liquid.water_l_per_h * liquid_kw + air.water_l_per_h * air_kw) * 24 / 1000
    evaporative = plan.study.catalog.rejectors[plan.study.catalog.cooling[campus.cooling].rejector].evaporative
    days, ends = range(len(water_m3)), (0, len(water_m3) - 1)
    year = line(f"year, {campus.pue:.3f}", ends, [campus.pue] * 2, INK, width=1, dash="dash")
    bulb = "Wet bulb, °C" if evaporative else "Dry bulb, °C"
    charts = [
        _chart("PUE", [*_daily(pue), year], pue, 24),
        _chart(bulb, _daily(liquid.outdoor_c), liquid.outdoor_c, 24),
    ]
    if evaporative:
        traces, limit_m3 = [line("use", days, water_m3, BLUE, width=1)], plan.site.water_m3_per_day
        if limit_m3 is not None and limit_m3 < 3 * water_m3.max():  # a far limit would flatten the curve
            traces.append(line(f"site limit, {limit_m3:,.0f}", ends, [limit_m3] * 2, RED, width=1))
        charts.append(_chart("Water at rated load, m³ a day", traces, water_m3, 1, rangemode="tozero"))
    return charts


def _daily(hourly: np.ndarray) -> list[Trace]:
    starts = np.arange(0, len(hourly), 24)
    days, low, high = range(len(starts)), np.minimum.reduceat(hourly, starts), np.maximum.reduceat(hourly, starts)
    return [
        band("range of the day", days, low, high, PALE_BLUE),
        line("daily mean", days, daily_means(hourly), BLUE, width=1),
    ]


def _chart(title: str, traces: list[Trace], samples: np.ndarray, per_day: int, **y_axis: str) -> Chart:
    months = np.searchsorted(MONTH_STARTS, np.arange(len(samples)) // per_day, side="right") - 1
    table = pd.Series(samples).groupby(months).agg(least="min", mean="mean", most="max")
    table.insert(0, "month", [MONTH_NAMES[month] for month in table.index])
    x_axis = axis("", tickvals=MONTH_STARTS, ticktext=[name[:3] for name in MONTH_NAMES])
    return Chart(title, traces, {"xaxis": x_axis, "yaxis": y_axis}, table, 220)
