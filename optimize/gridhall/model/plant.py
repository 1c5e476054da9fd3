"""Load by period, the plant that carries it, and the water that the plant takes."""

from gridhall.design.site_brief import most_main_steps
from gridhall.model.rules import total
from gridhall.model.state import CampusModel


def add_loads(campus: CampusModel) -> None:
    """Names the sums of all that is switched on, which keeps the other rows short."""
    for part in ("it", "liquid", "pump"):
        megawatts = campus.by_period(f"{part}_mw", most=campus.most_kw / 1000)
        for time in campus.times:
            campus.require("load", megawatts[time] == getattr(campus.own_load[time], f"{part}_kw") / 1000)


def add_plant(campus: CampusModel) -> None:
    """Main transformers. House and cooling plant come with each hall."""
    plant = campus.option.plants["main"]
    steps = campus.growing("main_steps", most_main_steps(campus.option))
    for time in campus.times:
        campus.require("power-plant", campus.peak_kw(time) / 1000 <= plant.step_kw / 1000 * steps[time])
        campus.own("main plant", time, plant.step, steps[time])
        campus.own("main plant", time, plant.spare, campus.block.opened[time])


def add_water(campus: CampusModel) -> None:
    limit_m3, each = campus.option.site.water_m3_per_day, [(one.option.meter, one) for one in campus.clusters]
    most_m3 = sum(meter.peak_water_m3_per_day(one.buildings.most_load) for meter, one in each)
    if limit_m3 is not None and limit_m3 < most_m3:
        need_m3 = total(meter.peak_water_m3_per_day(one.site_load(campus.last)) for meter, one in each)
        campus.limit("water", campus.last, need_m3, limit_m3 * campus.block.chosen)
