"""Campus feeders: the medium-voltage circuits from the substation to a hall."""

from functools import cached_property

from gridhall.engineering.money.bill import Purchase, priced
from gridhall.engineering.power.basis import Basis, three_phase_a
from gridhall.engineering.power.blocks import medium_voltage_limit_a
from gridhall.engineering.power.devices import Device, against_fault, rate_breaker
from gridhall.engineering.power.pricing import ASSET, cable_line, devices_bought, installed
from gridhall.engineering.rounding import ceil_div

LEAST_FEEDERS_TO_A_SECTION = 4  # of the largest transformer on offer


class CampusFeeders:
    """All are of one cable. With a second path each has a twin from another bus section, and a tie at the hall."""

    def __init__(self, basis: Basis) -> None:
        self.basis, factor = basis, basis.rules.plant_power_factor
        self.circuits = 2 if basis.scheme.has_second_path else 1
        largest_kw = basis.ladders["main-transformer"][-1] * factor
        self.share_kw = min(basis.rules.campus_feeder_kw, largest_kw / LEAST_FEEDERS_TO_A_SECTION)
        self.block_kw = basis.ladders["generator"][-1] * (1 + basis.units["transformer"].loss(basis.scheme))
        # Blocks are whole, so a feeder may get one more than its share. After a failure it may take up another.
        self.most_kw = self.share_kw + self.block_kw
        self.shift_kw = self.block_kw * basis.scheme.spares
        self.rating_kw = self.most_kw + self.shift_kw

    def needed(self, hall_peak_kw: float) -> int:
        """Without their twins."""
        return ceil_div(hall_peak_kw, self.share_kw)

    def breaker(self, kw: float, below_a: tuple[float, float] = (0, 0)) -> Device:
        basis, volts = self.basis, self.basis.rules.medium_volts
        load_a = three_phase_a(kw / basis.rules.plant_power_factor, volts)
        breaker = rate_breaker(basis, "campus-feeder", volts, load_a, load_a * (1 + basis.spike_share), below_a)
        return against_fault(basis, breaker, medium_voltage_limit_a(basis))[0]

    @cached_property
    def metre(self) -> Purchase:
        duct = priced(ASSET, "Campus feeder duct and insulation", 1, "m", self.basis.rules, "campus_duct_usd_per_m")
        return installed(self.basis, Purchase((cable_line(self.basis, self.breaker(self.rating_kw), 1),)) + duct)

    @cached_property
    def gear(self) -> Purchase:
        """For one circuit: its breaker, and half the tie to its twin."""
        breaker = self.breaker(self.rating_kw)._replace(cable_runs=None)
        return installed(self.basis, devices_bought(self.basis, [breaker], 1 + (self.circuits - 1) / 2))
