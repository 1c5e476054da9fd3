"""The studies that every route gets. All sites and prices are invented."""

import random

from tests.support.studies import make_site, make_study, ramp

GAP = 1e-5  # the default of `gridhall solve`
HALLS_M = {16: (24, 14), 64: (32, 24), 288: (110, 27)}  # by compute racks, each with the frontage for them
FIRST_DUE, LAST_DUE, TOO_LATE = "2029-07", "2030-07", "2031-07"
FEED_MW_PER_RACK = 0.3  # ample: a rack peaks near 0.22 MW with its share of the campus
# What sets drawn sites apart, each market adding to the one before: a figure's range.
MARKETS = {
    "energy price and power date": {"energy_usd_per_mwh": (40, 80)},
    "and demand charge, connection, building cost": {
        "demand_usd_per_kw_month": (0, 15),
        "connection_usd_per_mw": (0, 500_000),
        "build_cost_factor": (0.9, 1.2),
    },
    "and sales tax": {"sales_tax_rate": (0, 0.02)},
}


def hall_study(racks, sites=None):
    """One hall of GB300 racks, filled in two steps, with two kinds of cooling and of redundancy to choose from."""
    (length_m, width_m), sites = HALLS_M[racks], sites or _four_sites(racks)
    return make_study(
        demand=[{"total_gpus": 36 * racks, "by": FIRST_DUE}, {"total_gpus": 72 * racks, "by": LAST_DUE}],
        sites=sites,
        choices={"cooling": ["liquid-dry", "liquid-tower"], "redundancy": ["N+1", "2N"]},
        hall={"length_m": length_m, "width_m": width_m, "max_it_mw": 150},
        forbids=[{"site": site.name, "hall": f"H{number}"} for site in sites for number in range(2, racks // 2 + 2)],
    )


def drawn_study(racks, market, seed):
    """Four sites. A seed gives the same energy prices and dates in every market."""
    chance, names = random.Random(seed), list(MARKETS)
    varied = {key for name in names[: names.index(market) + 1] for key in MARKETS[name]}
    sites = []
    for number in range(4):
        figures = {key: chance.uniform(*span) for spans in MARKETS.values() for key, span in spans.items()}
        late = chance.random() < 0.25 and number > 0
        sites.append(_site(f"Site {number + 1}", racks, late, **{key: figures[key] for key in varied}))
    return hall_study(racks, sites)


def _four_sites(racks):
    return [
        _site("Alder", racks, late=True, energy_usd_per_mwh=40),
        _site("Birch", racks, energy_usd_per_mwh=48, demand_usd_per_kw_month=12, connection_usd_per_mw=400_000),
        _site("Cedar", racks, energy_usd_per_mwh=55, demand_usd_per_kw_month=5, connection_usd_per_mw=150_000),
        _site("Dogwood", racks, energy_usd_per_mwh=62, demand_usd_per_kw_month=3, build_cost_factor=0.95),
    ]


def _site(name, racks, late=False, connection_usd_per_mw=200_000, **figures):
    step_mw = FEED_MW_PER_RACK * racks / 2 + 0.5
    step_usd = step_mw * connection_usd_per_mw
    feed = ramp((step_mw, "2029-01", step_usd), (2 * step_mw, TOO_LATE if late else "2030-01", step_usd))
    return make_site(name, land_ha=3 + racks / 25, feeds=[feed], **figures)
