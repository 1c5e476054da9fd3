"""One cluster's load, month by month, from its racks to the meter."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gridhall.checks.calendar import Calendar
from gridhall.checks.faults import Numbers
from gridhall.checks.judged import once
from gridhall.checks.rows import compute_racks, numbers, plant_halls
from gridhall.engineering.cooling.paths import climate
from gridhall.engineering.job.useful_work import gpu_worth
from gridhall.engineering.power.design import PowerDesign
from gridhall.plan.editions import POWER_LOSSES_ARE_COOLED
from gridhall.plan.result import Plan


@dataclass(frozen=True)
class Draw:
    it_kw: Numbers
    pump_kw: Numbers
    liquid_kw: Numbers


def power_heat_share(plan: Plan) -> float:
    """The heat of transformers, UPS and busways, for each kW that they bring to a rack."""
    if plan.summary.edition < POWER_LOSSES_ARE_COOLED:
        return 0
    return PowerDesign(plan.study, plan.campus.rack, plan.campus.redundancy).critical_loss


class ClusterRun(Calendar):
    """One cluster's racks, through its own cooling and power chain to the meter."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        study, campus, racks, compute = plan.study, plan.campus, plan.tables["racks"], compute_racks(plan)
        self.climate = climate(study, plan.site, campus.rack, campus.cooling)
        self.chain = PowerDesign(study, campus.rack, campus.redundancy)
        self.power_heat_share = power_heat_share(plan)
        self.compute_racks = self.total(compute["live"])
        self.live_gpus = self.total(compute["live"], compute["gpus"]) * gpu_worth(study, campus.rack)
        self.demand_gpus = np.max([step.total_gpus * (self.numbers >= step.by) for step in study.demand], axis=0)

        # Installed racks load the site, and are no part of what the campus pays for or emits.
        self.own_rated, self.site_rated = self._rated(racks[racks["kind"] != "installed"]), self._rated(racks)
        self.own_mean = self._mean(self.own_rated)
        self.peak_kw = self.meter_kw(self.site_rated, "peak")
        self.mean_kw = self.meter_kw(self._mean(self.site_rated), "mean")
        self.own_peak_kw, self.own_mean_kw = self.meter_kw(self.own_rated, "peak"), self.meter_kw(self.own_mean, "mean")

    def hall_draws(self) -> dict[str, Draw]:
        """The rated load on each hall's own plant."""
        halls = self.plan.tables["racks"].groupby(plant_halls(self.plan, "racks"))
        return {hall: self._rated(racks) for hall, racks in halls}

    def air_kw(self, draw: Draw) -> Numbers:
        return (draw.it_kw + draw.pump_kw) * (1 + self.power_heat_share) - draw.liquid_kw

    def house_kw(self, draw: Draw, hour: str) -> Numbers:
        """`hour` is "peak" or "mean"."""
        liquid, air = (getattr(path, f"{hour}_kw_per_kw") for path in (self.climate.liquid, self.climate.air))
        return liquid * draw.liquid_kw + air * self.air_kw(draw) + self.climate.house_share * draw.it_kw

    def meter_kw(self, draw: Draw, hour: str) -> Numbers:
        racks_kw = (draw.it_kw + draw.pump_kw) * (1 + self.chain.critical_loss)
        return (racks_kw + self.house_kw(draw, hour) * (1 + self.chain.house_loss)) * (1 + self.chain.main_loss)

    def water_m3_per_hour(self, draw: Draw, hour: str) -> Numbers:
        liquid, air = (getattr(path, f"{hour}_l_per_kwh") for path in (self.climate.liquid, self.climate.air))
        return (liquid * draw.liquid_kw + air * self.air_kw(draw)) / 1000

    def rack_kw(self, hour: str) -> float:
        """At the meter, for a compute rack at its rated load."""
        racks = compute_racks(self.plan)
        return float(self.meter_kw(self._rated(racks), hour)[-1]) / max(len(racks), 1)

    def _rated(self, racks: pd.DataFrame) -> Draw:
        live, kw, is_cdu = np.asarray(racks["live"], str), racks["rated_kw"], racks["kind"] == "cdu"
        return Draw(self.total(live, kw * ~is_cdu), self.total(live, kw * is_cdu), self.total(live, racks["liquid_kw"]))

    def _mean(self, rated: Draw) -> Draw:
        """Smoothing burns energy in the compute racks, and grows with them."""
        compute, share = self._rated(compute_racks(self.plan)), self.plan.study.workload.power_utilisation
        burn_share = numbers(self.plan.tables["swing"], "burn_kw").sum() / max(compute.it_kw[-1], 1e-9)
        return Draw(
            share * rated.it_kw + burn_share * compute.it_kw,
            share * rated.pump_kw,
            share * rated.liquid_kw + burn_share * compute.liquid_kw,
        )


cluster_run = once(ClusterRun)
