"""What the campus uses in each month, and what its contracts charge for that."""

import numpy as np

from gridhall.checks.calendar import Calendar
from gridhall.checks.cluster_run import ClusterRun
from gridhall.checks.faults import Numbers
from gridhall.checks.money.assets import idle_orders_usd
from gridhall.checks.operation import Operation
from gridhall.engineering.money.tariffs import GridRates, grid_rates
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.result import Plan
from gridhall.study.months import HOURS_PER_MONTH
from gridhall.study.terms import Per


def _grid(plan: Plan) -> GridRates:
    return grid_rates(plan.study, plan.site, plan.campus.rack, plan.campus.cooling)


def market_usd_per_mwh(run: Calendar) -> Numbers:
    years = (run.numbers - run.plan.study.start) / 12
    return _grid(run.plan).energy_usd_per_mwh[run.numbers % 12] * (1 + run.plan.site.energy_escalation) ** years


def term_usd(plan: Plan, per: Per, months: np.ndarray) -> Numbers:
    """The rows of the terms table that are charged in this way, added up."""
    study, usd = plan.study, np.zeros(len(months))
    for term in (term for term in plan.site.terms if term.per == per):
        first = term.first or (study.start if per == "once" else study.first_month)
        last = first if per == "once" else term.until or study.end_month
        usd += np.where((first <= months) & (months <= last), term.usd, 0) * (1 + term.escalation) ** (
            (months - first) / 12
        )
    return usd


def dated_terms_usd(plan: Plan, months: np.ndarray) -> Numbers:
    return term_usd(plan, "once", months) + term_usd(plan, "month", months) + term_usd(plan, "year", months) / 12


def _common_lease_usd_per_kw(plan: Plan) -> float:
    return 0 if plan.site.build_halls else min((hall.lease_usd_per_kw_month for hall in plan.site.halls), default=0)


def quantities(run: Operation) -> dict[str, Numbers]:
    """By month, all that a cost term can be charged on."""
    plan = run.plan
    racks, halls = plan.tables["racks"].query("kind != 'installed'"), plan.tables["halls"]
    halls = halls[(halls["kind"] != "core-room") & halls["hall"].isin(racks["hall"])]
    final_kw = racks[racks["kind"] != "cdu"].groupby("hall")["rated_kw"].sum()
    leases_usd = {
        hall.name: hall.lease_usd_per_month
        + (hall.lease_usd_per_kw_month - _common_lease_usd_per_kw(plan)) * final_kw.get(hall.name, 0)
        for hall in plan.site.halls
    }
    contracts_kw = [run.feed_steps_kw(feed, lambda step: step.total_mw is not None) for feed in run.feeds]
    minimum_kw = sum(feed.min_billed_share * kw for feed, kw in zip(run.feeds, contracts_kw, strict=True))
    grid_peak_kw = run.summed(lambda own: own.own_peak_kw) - run.gas_peak_kw
    share = _grid(plan).peak_share[run.numbers % 12]
    standby_mwh, paused_gpu_hours = run.curtailment()
    return {
        "grid_MWh": (run.own_mean_kw - run.gas_run_kw) / 1000 * HOURS_PER_MONTH,
        "gas_MWh": run.gas_run_kw / 1000 * HOURS_PER_MONTH,
        "standby_MWh": standby_mwh / 12,
        "grid_peak_kw": grid_peak_kw,
        "billed_kw": share * grid_peak_kw
        + np.maximum(0, minimum_kw - share * np.maximum(0, run.peak_kw - run.gas_peak_kw)),
        "contracted_kw": sum(contracts_kw, np.zeros(len(run.months))),
        "water_m3": run.mean_water_m3_per_hour * HOURS_PER_MONTH,
        "co2_tonnes": run.co2_tonnes_per_year() / 12,
        "rented_GPU_hours": run.rented_gpus * HOURS_PER_MONTH,
        "outage_GPU_hours": run.summed(
            lambda own: own.live_gpus * (run.outages(own)[1] + own.chain.planned_hours) / 12
        ),
        "paused_GPU_hours": paused_gpu_hours / 12,
        "lost_GPU_hours": run.summed(_lost_gpu_hours),
        "fixed_terms": dated_terms_usd(plan, run.numbers),
        "idle_orders": idle_orders_usd(run),
        "campus_years": run.opened / 12,
        "hall_years": run.total(halls["live"]) / 12,
        "IT_kw": run.own_it_kw,
        "IT_MW_years": run.own_it_kw / 1000 / 12,
        "leases": run.total(halls["live"], halls["hall"].map(leases_usd).fillna(0) * (halls["kind"] == "listed")),
    }


def _lost_gpu_hours(own: ClusterRun) -> Numbers:
    goodput = own.plan.campus.goodput
    return own.demand_gpus * HOURS_PER_MONTH * (0 if goodput is None else 1 - goodput)


def own_rates_usd(run: Operation) -> dict[str, Numbers]:
    """A tariff's rates follow the cooling. The campus pays its first cluster's, and each later one the difference."""

    def demand_usd_per_kw(own: ClusterRun) -> Numbers:
        return (_grid(own.plan).peak_share * _grid(own.plan).demand_usd_per_kw_month)[run.numbers % 12]

    first, market_mwh_per_kw = run.clusters[0], (1 - run.plan.site.ppa_share) * HOURS_PER_MONTH / 1000
    energy_usd = run.summed(lambda own: own.own_mean_kw * (market_usd_per_mwh(own) - market_usd_per_mwh(first)))
    demand_usd = run.summed(lambda own: own.own_peak_kw * (demand_usd_per_kw(own) - demand_usd_per_kw(first)))
    return {"energy": energy_usd * market_mwh_per_kw, "demand_charges": demand_usd}


def running_usd(run: Operation) -> dict[str, Numbers]:
    plan, study, site, used = run.plan, run.plan.study, run.plan.site, quantities(run)
    rates, prices, idle_usd = study.catalog.operations[STANDARD], run.prices, study.economics.outage_usd_per_gpu_hour
    years, it_mw_years, hall_years = (
        used[quantity] * (not site.is_colo) for quantity in ("campus_years", "IT_MW_years", "hall_years")
    )
    grid, season = _grid(plan), run.numbers % 12
    grid_usd = site.ppa_share * site.ppa_usd_per_mwh + (1 - site.ppa_share) * market_usd_per_mwh(run)
    charged_on: dict[Per, str] = {"mwh": "grid_MWh", "kw-month": "grid_peak_kw", "contracted-kw-month": "contracted_kw"}
    terms_usd = {
        "energy": used["grid_MWh"] * grid_usd,
        "gas": used["gas_MWh"] * prices.gas.usd_per_mwh,
        "curtailment": used["standby_MWh"] * np.maximum(prices.standby.usd_per_mwh - grid_usd, 0),
        "water": used["water_m3"] * site.water_usd_per_m3 * (not site.is_colo),
        "carbon": used["co2_tonnes"] * study.carbon.usd_per_tonne,
        "staff": years * rates.staff_usd_per_year + it_mw_years * rates.staff_usd_per_it_mw_year,
        "security": years * rates.security_usd_per_year + hall_years * rates.security_usd_per_hall_year,
        "monitoring": it_mw_years * rates.monitoring_usd_per_it_mw_year,
        "outages": used["outage_GPU_hours"] * idle_usd,
        "paused": used["paused_GPU_hours"] * idle_usd,
        "lease": used["leases"] + used["IT_kw"] * _common_lease_usd_per_kw(plan),
        "terms": used["fixed_terms"]
        + sum(used[what] * term_usd(plan, per, run.numbers) for per, what in charged_on.items()),
        "idle": used["idle_orders"],
        "demand_charges": used["billed_kw"] * grid.demand_usd_per_kw_month[season]
        + run.opened * grid.fixed_usd_per_month[season],
        "rent": used["rented_GPU_hours"] * (study.late.rent_usd_per_gpu_hour if study.late else 0),
        "lost_time": used["lost_GPU_hours"] * idle_usd,
    }
    return terms_usd | {term: terms_usd[term] + usd for term, usd in own_rates_usd(run).items()}
