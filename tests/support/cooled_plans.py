"""Plans that hold only what the cooling and swing checks read, put together without the solver."""

import math
from functools import cache

import pandas as pd

from gridhall.engineering.cooling.paths import climate
from gridhall.engineering.cooling.plants import heat_plants
from gridhall.engineering.cooling.racks import cooled_rack, pod_cdus
from gridhall.engineering.cooling.table import CooledHall, cooling_table
from gridhall.engineering.loads import Load, Meter
from gridhall.engineering.money.bill import total
from gridhall.engineering.power.design import PowerDesign
from gridhall.engineering.smoothing.mixes import smoothing_mixes
from gridhall.engineering.smoothing.table import swing_table
from gridhall.plan.editions import EDITION
from gridhall.plan.result import Campus, Plan, Summary
from gridhall.readers.files import find_file
from gridhall.readers.weather import read_weather
from gridhall.study.series import Weather
from tests.support.shared import shared_path
from tests.support.studies import make_site, make_study

MONTHS = ("2030-01", "2030-07")


@cache
def real_weather(city):
    (path,) = shared_path("data/weather").glob(f"*{city}*.epw")
    return read_weather(find_file(path.parent, path.name))[0]


def steady_weather(dry_bulb_c, dew_point_c=0, hours=48):
    return Weather(
        place="steady",
        dry_bulb_c=[dry_bulb_c] * hours,
        dew_point_c=[dew_point_c] * hours,
        pressure_pa=[101_325] * hours,
    )


def cooled_plan(rack="gb300-nvl72", cooling="liquid-dry", site=None, pick=0, **changes):
    """Halls H1 and H2 open in MONTHS. Each has a pod of eight racks and a 21 kW leaf rack. `pick` numbers the mix."""
    site = make_site(**site or {})
    study = make_study(sites=[site], **changes)
    racks = pd.DataFrame([row for n in range(2) for row in _pod(study, rack, cooling, n + 1, MONTHS[n])])
    power, first = PowerDesign(study, rack, "N+1"), racks[racks["hall"] == "H1"]
    meter = Meter(climate(study, site, rack, cooling), power.critical_loss, power.house_loss, power.main_loss)
    load = Load(first["rated_kw"].sum(), first["liquid_kw"].sum())
    heat_kw = {"liquid": load.liquid_kw, "air": meter.air_heat_kw(load)}
    plants = dict(zip(heat_kw, heat_plants(study, site, rack, cooling, *heat_kw.values()), strict=True))
    steps = {path: math.ceil(kw / plants[path].step_kw) for path, kw in heat_kw.items()}
    mix, halls = smoothing_mixes(study, site, rack, 16)[pick], dict(zip(("H1", "H2"), MONTHS, strict=True))
    bought = total(part * count for path in steps for part, count in plants[path].parts(steps[path]))
    orders = [(month, bought + mix.purchase * 0.5) for month in MONTHS]
    plant_rows = [
        (path, live, steps[path], plants[path].step_kw, hall) for hall, live in halls.items() for path in steps
    ]
    cooled = [CooledHall(hall, load, steps) for hall in halls]

    bom = [(month, line.asset, line.item, line.quantity, line.unit) for month, order in orders for line in order.lines]
    tables = {
        "racks": racks,
        "plant": pd.DataFrame(plant_rows, columns=["plant", "live", "steps", "step_kw", "hall"]),
        "cooling": cooling_table(study, rack, cooling, meter, racks=racks, plants=plants, halls=cooled),
        "swing": swing_table(study, site, rack, 16, mix),
        "bom": pd.DataFrame(bom, columns=["live", "asset", "item", "quantity", "unit"]),
    }
    campus = Campus.model_construct(
        site=site.name,
        rack=rack,
        cooling=cooling,
        redundancy="N+1",
        it_mw=racks.loc[racks["kind"] != "cdu", "rated_kw"].sum() / 1000,
        pue=1.15,
        battery_mw=mix.battery_mw,
        battery_mwh=mix.battery_mwh,
        power_floor=mix.floor_share,
    )
    return Plan(
        Summary.model_construct(name="test", status="optimal", edition=EDITION, campuses=(campus,)), study, tables
    )


def _pod(study, rack, cooling, number, live):
    pod = f"P{number}"
    cooled, cdus = cooled_rack(study, rack, cooling), pod_cdus(study, rack, cooling, 8)
    names = [f"{pod}-CDU{n + 1}" for n in range(cdus.count)]
    plain = {
        "hall": f"H{number}",
        "pod": pod,
        "live": live,
        "liquid_kw": 0.0,
        "width_m": 0.6,
        "depth_m": 1.2,
        "cooled_by": "air",
    }
    compute = {
        "kind": "compute",
        "model": rack,
        "rated_kw": study.catalog.racks[rack].rated_kw,
        "liquid_kw": cooled.liquid_kw,
        "width_m": cooled.width_m,
        "depth_m": cooled.depth_m,
        "cooled_by": "|".join(names) or "air",
    }
    yield from (plain | compute | {"rack": f"{pod}-C{n + 1}"} for n in range(8))
    yield from (plain | {"rack": name, "kind": "cdu", "model": cdus.model, "rated_kw": cdus.rated_kw} for name in names)
    yield plain | {"rack": f"{pod}-L1", "kind": "leaf", "model": "q3400", "rated_kw": 21.0}
