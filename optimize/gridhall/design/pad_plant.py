"""Gas engines and site batteries, which take the pads after the halls."""

from dataclasses import dataclass

from gridhall.design.machines import battery_containers, machine
from gridhall.design.option import Option
from gridhall.design.site_brief import engines, most_load
from gridhall.engineering.rounding import ceil_div
from gridhall.equipment.catalog import STANDARD
from gridhall.geometry.site.layout import SiteLayout
from gridhall.geometry.site.machines import Machine
from gridhall.geometry.site.yards import yard_capacity


@dataclass(frozen=True)
class PadPlant:
    """Machines that take the pads after the halls'."""

    machine: Machine
    per_pad: int
    pad_kw: float
    most: int

    @property
    def most_pads(self) -> int:
        return ceil_div(self.most, self.per_pad)


def pad_plants(option: Option, layout: SiteLayout) -> dict[str, PadPlant]:
    """Gas engines and batteries, where the option could have any."""
    catalog, peak_kw = option.study.catalog, option.meter.peak_kw(most_load(option))
    pad, found = layout.pads[0].envelope if layout.pads else layout.brief.pad, {}
    if gas := engines(option):
        per_pad = yard_capacity(engine := machine(catalog, "gas-engine", gas.engine_kw), pad)
        found["gas"] = PadPlant(engine, per_pad, min(per_pad * gas.step_kw, gas.peak_kw), gas.most_steps + 1)
    if most := max(battery_containers(catalog, mix)[1] for mix in option.mixes):
        container = machine(catalog, "site-battery", kwh := catalog.footprints["site-battery"].rating)
        per_pad = yard_capacity(container, pad)
        pad_kw = min(per_pad * kwh / catalog.site_rules[STANDARD].battery_hours, peak_kw)
        found["battery"] = PadPlant(container, per_pad, pad_kw, most)
    return found
