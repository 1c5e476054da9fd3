"""A small random study with a broker's terms and a second generation, and the same grown to real size."""

import json
import math

import pandas as pd
import shapely
from shapely import affinity

from tests.soak.random_sites import UNLIMITED

GROWING = ("water_m3_per_day", "max_swing_mw", "max_ramp_mw_per_min", "onsite_gas_mw")
LEAST_GPUS, MOST_GPUS = 2100, 50_000


def add_deals(draft, chance):
    pick, rarely, document = chance.pick, chance.rarely, draft.document
    for site in draft.sites:
        site |= {
            "energy_escalation": pick(0, 0.06, -0.03),
            "sales_tax_exempt_until": pick("2026-01", "2030-02", "2030-09"),
            "it_assessed_shares": pick("100%", "90%|50%|20%"),
            "property_tax_abatement": pick(0, 0.75),
        }
        for per, usd in {"once": 2e5, "year": 1e5, "mwh": 20, "kw-month": 8, "contracted-kw-month": 5}.items():
            if chance.random() < 0.3:
                draft.terms.append({"site": site["site"], "term": per, "usd": pick(usd, usd, -usd / 10), "per": per})
    shares = {(row["site"], row["feed"]): pick(0, 0.3, 0.85) for row in draft.feeds}
    for row in draft.feeds:
        row |= {"min_billed_share": shares[row["site"], row["feed"]], "curtailed_hours_per_year": rarely(0, 12, 150)}
    for hall in draft.halls:
        hall["lease_usd_per_kw_month"] = pick(0, 20, 60)
    document["power"]["max_engine_hours_per_year"] = pick(0, 8, 100)
    if chance.random() < 0.25:
        document["schedule"] = {"commissioning_months": pick(0, 2)} | pick({}, {"racks_per_month": 60})


def add_contracts(draft, chance):
    """Some sites buy power by a tariff or by the hour, and some that only list halls are colos."""
    for site in draft.sites:
        usd, kind = site["energy_usd_per_mwh"], chance.pick(None, None, None, None, "tariff", "prices")
        site |= {"tariff": "", "prices": ""}
        if kind and usd:
            name = f"{len(draft.texts)}.{'json' if kind == 'tariff' else 'csv'}"
            draft.texts[name] = _tariff(usd) if kind == "tariff" else _hourly_prices(usd)
            site |= {kind: name, "energy_usd_per_mwh": ""} | (
                {"demand_usd_per_kw_month": ""} if kind == "tariff" else {}
            )
        is_colo = site["build_halls"] == "no" and chance.random() < 0.4
        site |= {"onsite_gas_mw": 0} if is_colo else {}
        for hall in (hall for hall in draft.halls if hall["site"] == site["site"]):
            hall["service"] = "colo" if is_colo else "shell"
            hall["lease_usd_per_kw_month"] += 140 * is_colo


def add_particulars(draft, chance):
    """What few studies say: a gate, a rack to come, a rack's first month, a voltage, and terms with dates."""
    document, is_rare = draft.document, lambda: chance.random() < 0.12
    if is_rare():
        document["hall"]["future_rack"] = "gb200-nvl72" if chance.random() < 0.5 else "vera-rubin-nvl72"
    if is_rare():
        document["power"]["distribution"] = "800vdc"
    if is_rare():
        document["hall"]["rows_deg"] = chance.pick(0, 90)
    for site in draft.sites:
        parcel, has_gate = draft.parcels.get(site["site"]), is_rare()
        lon, lat = chance.choice(parcel.exterior.coords) if parcel else (site["lon"], site["lat"] + 0.0005)
        site |= {"gate_lat": lat, "gate_lon": lon} if has_gate else {"gate_lat": "", "gate_lon": ""}
    for term in draft.terms:
        dates = chance.rarely(("", ""), ("2030-06", "2031-05"), ("2028-01", ""), ("", "2030-09"))
        term |= {"from": dates[0], "until": "" if term["per"] == "once" else dates[1]}
    for hall in draft.halls:
        hall["max_rack_kw"] = chance.rarely(UNLIMITED, 130, 200)
    if is_rare():
        document["equipment"]["racks"]["gb300-nvl72"]["available"] = "2030-03" if "late" in document else "2029-06"


def add_oddities(draft, chance):
    """Halls known by area alone, pinned hubs, a colo's own plant, and figures that are mostly left as they are."""
    document, pick = draft.document, chance.pick
    has_racks = {(one["site"], one["hall"]) for one in draft.installed}
    for hall in draft.halls:
        hall |= dict.fromkeys(("area_m2", "cooling", "redundancy", "hub_x_m", "hub_y_m"), "")
        hall["rows_deg"] = chance.rarely("", 0, 90)
        if chance.random() < 0.4 and (hall["site"], hall["hall"]) not in has_racks:
            drawn = ("drawing", "outline_layer", "obstacle_layers", "units", "x_m", "rotation_deg")
            hall |= dict.fromkeys(drawn, "") | {"area_m2": pick(120, 200, 400)}
        else:
            hall |= chance.rarely({}, {"hub_x_m": 6, "hub_y_m": 3})
        if hall["service"] == "colo" and pick(False, True):
            hall |= {kind: chance.choice(document["choices"][kind]) for kind in ("cooling", "redundancy")}
    for site in draft.sites:
        parcel = draft.parcels.get(site["site"])
        point = chance.choice(parcel.exterior.coords) if parcel else (site["lon"] + 0.001, site["lat"])
        site["utility_lon"], site["utility_lat"] = pick(("", ""), ("", ""), point)
        site |= {"fibre_km": pick(0, 3), "setback_m": pick(15, 15, 0, 5), "fit_out_months": pick(6, 0, 12)}
        site["property_tax_abatement_years"] = pick(1, 2.5, 10)
    for term in draft.terms:
        term["escalation"] = 0 if term["per"] == "once" else pick(0, 0, 0.03)
    document["power"] |= {"ups_minutes": pick(5, 1, 15), "fuel_hours": pick(24, 72)}
    document["storage"] |= chance.rarely({}, {"dataset_tb": 0}, {"dataset_tb": 3000})
    if "length_m" in document["hall"]:
        document["hall"] |= chance.rarely({}, {"hub_x_m": 5, "hub_y_m": 3})


def add_series(draft, chance):
    """Weather files, from a desert's to the Arctic's, and a power trace."""
    for site in draft.sites:
        climate = chance.pick(None, (30, 12, 25), (27, 4, 3), (-2, 20, 4))
        site["weather"] = f"{len(draft.texts)}.epw" if climate else ""
        draft.texts |= {site["weather"]: _weather(*climate)} if climate else {}
    if chance.random() < 0.3:
        low, period_s = chance.pick(0.2, 0.7), chance.pick(4, 30)
        shares = [low if time_s % period_s < 2 else 0.98 for time_s in range(120)]
        draft.texts["trace.csv"] = pd.Series(shares, name="share").to_csv(index_label="time_s")
        draft.document["workload"]["trace"] = "trace.csv"


def _weather(mean_c, season_k, dew_point_depression_k):
    lines = ["LOCATION,Invented,,,,"]
    for hour in pd.date_range("2021-01-01", periods=8760, freq="h"):
        day_c = mean_c - season_k * math.cos(hour.dayofyear * math.tau / 365)
        dry_bulb_c, dew_point_c = day_c - 3 * math.cos(hour.hour * math.tau / 24), day_c - dew_point_depression_k
        lines.append(f"2021,{hour.month},{hour.day},{hour.hour + 1},0,?,{dry_bulb_c:.1f},{dew_point_c:.1f},50,98000")
    return "\n".join(lines)


def _tariff(usd_per_mwh):
    """Summer afternoons cost three times as much, and have a demand charge of their own."""
    by_month = [[int(5 <= month < 9 and 12 <= hour < 20) for hour in range(24)] for month in range(12)]
    record = {
        "energyratestructure": [[{"rate": times * usd_per_mwh / 1000}] for times in (1, 3)],
        "demandratestructure": [[{"rate": usd}] for usd in (0, 12)],
    }
    days = [f"{charge}{day}schedule" for charge in ("energy", "demand") for day in ("weekday", "weekend")]
    return json.dumps(record | dict.fromkeys(days, by_month))


def _hourly_prices(usd_per_mwh):
    hours = pd.date_range("2025-01-01", "2026-01-01", freq="h", tz="UTC", inclusive="left")
    usd = usd_per_mwh * (0.6 + hours.hour / 48 + hours.month / 36)
    return pd.DataFrame({"utc": hours, "usd_per_mwh": usd}).to_csv(index=False, float_format="%.2f")


def add_generation(draft):
    """A later step of another rack, which needs more land and power."""
    document, demand = draft.document, draft.document["demand"]
    for step in demand:
        step["racks"] = ["gb300-nvl72"]
    demand.append({"total_gpus": demand[-1]["total_gpus"] * 3 // 2, "by": "2031-01", "racks": ["gb200-nvl72"]})
    document["choices"]["racks"] = ["gb300-nvl72", "gb200-nvl72"]
    if "late" in document:
        document["late"]["latest"] = "2031-07"
    _more_land(draft, 2.5)
    for row in draft.feeds:
        row["total_mw"] *= 1.5


def grow(draft, chance):
    """With the catalogue's own pods and switches. Limits grow with the demand, so that they bind as often."""
    document = draft.document
    factor = math.exp(chance.uniform(math.log(LEAST_GPUS), math.log(MOST_GPUS))) / document["demand"][-1]["total_gpus"]
    for owner in (document, *document.get("scenario", ())):
        for step in owner.get("demand", ()):
            step["total_gpus"] = max(1, round(step["total_gpus"] * factor))
    it_mw = document["demand"][-1]["total_gpus"] * 0.0022
    document["equipment"]["racks"] = {"gb300-nvl72": {"max_pod_racks": 16}, "gb200-nvl72": {"nic_gbps": 800}}
    document["equipment"]["switches"] = {"narrow": {"like": "q3400", "ports": 72, "price_usd": 90_000, "max_kw": 5}}
    del document["equipment"]["power_rules"]
    size = chance.pick({}, {}, {"length_m": 60, "width_m": 40}, {"length_m": 48, "width_m": 24})
    document["hall"] = size | {"floor_kpa": 20, "max_it_mw": chance.pick(48, 48, max(6, round(it_mw / 3)))}
    document["fabric"] |= {"max_node_cable_m": 30, "max_leaf_cable_m": chance.pick(100, 500), "max_core_cable_m": 2000}
    if "max_tonnes_per_year" in document["carbon"]:
        document["carbon"]["max_tonnes_per_year"] *= factor
    for site in draft.sites:
        site |= {key: site[key] * factor for key in GROWING if site[key] != UNLIMITED}
        if site["max_noise_dba"] != UNLIMITED:
            site["max_noise_dba"] += round(10 * math.log10(factor))
    for row in draft.feeds:
        row |= {key: row[key] * factor for key in ("total_mw", "connection_usd")}
    for hall in draft.halls:
        hall |= {"x_m": 4 * hall["x_m"], "max_it_mw": chance.pick(UNLIMITED, round(max(3, it_mw / 2), 1))}
    for layers in draft.drawings.values():
        layers[0] = "HALL", [(4 * x, 4 * y) for x, y in layers[0][1]]
    _more_land(draft, 3 + it_mw / 8)


def _more_land(draft, factor):
    for site in draft.sites:
        if "land_ha" in site:
            site["land_ha"] *= factor
    side = math.sqrt(factor)
    draft.parcels = {name: affinity.scale(shape, side, side) for name, shape in draft.parcels.items()}
    # Listed halls may have grown onto excluded land.
    draft.excluded = [shape for shape in draft.excluded if isinstance(shape, shapely.Polygon) and not draft.halls]
