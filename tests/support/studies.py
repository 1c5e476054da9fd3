"""Small studies built in memory, for tests that need no files."""

import random

import shapely

from gridhall.equipment.catalog import load_catalog
from gridhall.study.feeds import Feed
from gridhall.study.schema import Study
from gridhall.study.sites import Site


def make_feed(name="A", mw=30, ready="2028-01", usd=0, **changes):
    return Feed(**{"name": name, "steps": [{"total_mw": mw, "ready": ready, "connection_usd": usd}]} | changes)


def make_site(name="Birch", land_ha=10, **changes):
    half_m = (land_ha * 10_000) ** 0.5 / 2
    plain = {
        "name": name,
        "lat": 41.6,
        "lon": -93.4,
        "parcel": shapely.box(-half_m, -half_m, half_m, half_m),
        "land_ha": land_ha,
        "energy_usd_per_mwh": 50,
        "feeds": [make_feed()],
    }
    return Site(**plain | changes)


def make_study(gpus=1152, equipment=None, **changes):
    """Two pods of GB300 on one site. A table in `changes` is merged into the table of that name."""
    catalog = load_catalog(equipment)
    plain = {
        "name": "test",
        "start": "2027-01",
        "demand": [{"total_gpus": gpus, "by": "2030-01"}],
        "sites": [make_site()],
        "choices": {"racks": ["gb300-nvl72"], "switches": ["q3400"], "cooling": ["liquid-dry"], "redundancy": ["N+1"]},
        "hall": {"length_m": 24, "width_m": 14},
        "workload": {},
        "catalog": catalog,
    }
    for key, value in changes.items():
        plain[key] = plain.get(key, {}) | value if isinstance(value, dict) else value
    plain["workload"].setdefault("reference_gpu", catalog.racks[plain["choices"]["racks"][0]].gpu)
    return Study(**plain)


# Half the ports make a pod of two racks, which keeps studies of several pods and halls small.
SMALL_POD = {"min_pod_racks": 2, "max_pod_racks": 2}
SMALL_PODS = {"racks": {"gb300-nvl72": SMALL_POD}, "switches": {"q3400": {"ports": 72}}}

NO_SHARED_SPINES = {"max_leaf_cable_m": 14}  # too short for a duct, so several halls need a core


def make_hall(name="East", length_m=12, width_m=8, **changes):
    return {"name": name, "outline": shapely.box(0, 0, length_m, width_m)} | changes


ROOMS = [make_hall("A", 14, 8, max_it_mw=0.45), make_hall("B", 14, 8, max_it_mw=0.45, x_m=14)]  # with one wall
# On 18 ports, a rack has two leaves to a rail, and a group of spines serves nine leaves. So four racks need a core.
SMALL_SWITCH = {
    "racks": {"gb300-nvl72": {"min_pod_racks": 1, "max_pod_racks": 1}},
    "switches": {"q3400": {"ports": 18, "max_kw": 2}},
}
TWO_STEPS = [{"total_gpus": 72, "by": "2030-01"}, {"total_gpus": 288, "by": "2033-01"}]


def random_study(seed, most_racks=6):
    """Up to three small pods. One rack peaks at about 0.22 MW, so the feeds and limits here often bind."""
    chance = random.Random(seed)
    pick = chance.choice
    racks = min(most_racks, pick([2, 3, 4, 5, 6]))

    def rarely(usual, *others):
        return pick(others) if chance.random() < 0.2 else usual

    def feed(name):
        first_mw, months = (
            pick([0.6, 1, 2, 2]),
            pick([("2029-01", "2030-04"), ("2029-06", "2031-01"), ("2030-04", "2031-01")]),
        )
        steps = [
            {"total_mw": first_mw + 2 * rung, "ready": ready, "connection_usd": pick([0, 2e5, 2e6])}
            for rung, ready in enumerate(months[: pick([1, 2, 2])])
        ]
        quality = {"outages_per_year": pick([0.5, 2, 20]), "curtailed_hours_per_year": pick([0, 0, 5, 12])}
        return Feed(name=name, substation=pick("NS"), steps=steps, **quality)

    def hall(name, x_m):
        limits = {"max_it_mw": pick([None, 0.55, 0.7, 1.1]), "ready": pick([None, None, "2030-04"])}
        old = {"name": "old", "x_m": 0.5, "y_m": 0.8, "rated_kw": pick([20, 150]), "liquid_share": pick([0, 0.8])}
        limits["installed"] = pick([[], [], [old]])
        return make_hall(name, pick([11, 13]), 6.5, x_m=x_m, lease_usd_per_month=pick([0, 3e4]), **limits)

    def site(name):
        listed = pick([[], [], [], [hall("East", 0)], [hall("East", 0), hall("West", -20)]])
        return make_site(
            name,
            land_ha=pick([3, 2.5, 4]),
            land_usd_per_ha=rarely(150_000, 0),
            energy_usd_per_mwh=rarely(pick([40, 55, 90]), 0, 300),
            demand_usd_per_kw_month=pick([0, 25]),
            co2_kg_per_mwh=pick([100, 350, 900]),
            water_m3_per_day=pick([None, None, 35]),
            sales_tax_rate=pick([0, 0.02]),
            build_cost_factor=pick([0.8, 1, 1.3]),
            construction_months=pick([18, 18, 33]),
            max_swing_mw=rarely(None, 0.05, 0.3),
            onsite_gas_mw=pick([0, 0, 0, 1, None]),
            gas_usd_per_mmbtu=pick([0, 4.5]),
            feeds=[feed(name) for name in pick(["A", "AB"])],
            halls=listed,
            build_halls=len(listed) < pick([1, 2]),
        )

    sites = [site(name) for name in pick([["Alder"], ["Alder", "Birch"]])]
    halls = [hall.name for hall in sites[0].halls] + ["H1", "H2"] * sites[0].build_halls
    decisions = [{"feed": "A"}, {"hall": pick(halls)}, {"hall": halls[0], "x_m": pick([2, 5, 8]), "y_m": 3}, {}]
    pinned, forbidden = ([{"site": "Alder"} | one] for one in chance.sample(decisions, 2))
    steps = [{"total_gpus": 72 * racks - pick([0, 30]), "by": "2030-04"}]
    other_rack = {"gb200-nvl72": SMALL_POD | {"nic_gbps": 800}}
    groups = {"max_group_pods": 1 if seed % 2 else 8}
    return make_study(
        equipment=SMALL_PODS | {"racks": SMALL_PODS["racks"] | other_rack, "power_rules": {"standard": groups}},
        demand=pick([[], [{"total_gpus": pick([60, 100]), "by": "2030-01"}]]) + steps,
        sites=sites,
        late=pick([None, *({"rent_usd_per_gpu_hour": usd, "latest": "2031-01"} for usd in (rarely(2, 0), 9, 9))]),
        choices={
            "racks": rarely(["gb300-nvl72"], ["gb300-nvl72", "gb200-nvl72"]),
            "cooling": pick([["liquid-dry"], ["liquid-dry", "liquid-tower"]]),
            "redundancy": pick([["N", "2N"], ["N+1"], ["4N/3"]]),
        },
        power={"survive": rarely("none", "feed", "substation"), "min_availability": rarely(0, 0.9999, 0.99998)},
        economics={
            "outage_usd_per_gpu_hour": rarely(pick([4, 5000]), 0),
            "operating_years": 3,
            "discount_rate": pick([0, 0.08]),
        },
        hall={
            "length_m": pick([10, 14]),
            "width_m": 6.5,
            "column_spacing_m": pick([0, 5]),
            "max_it_mw": pick([0.55, 0.75, 48]),
        },
        fabric={
            "max_leaf_cable_m": pick([11, 100]),
            "planes": rarely(1, 2),
            "max_oversubscription": rarely(1, 2, 3),
        },
        carbon={"usd_per_tonne": pick([0, 200]), "max_tonnes_per_year": rarely(None, 1500, 3000)},
        job=rarely(None, {"parameters_billions": 70}),
        storage={"speed": "standard"},
        pins=rarely([], pinned),
        forbids=rarely([], forbidden),
    )


def with_deals(study, seed):
    """The same study, with a contract, taxes and terms of its own at each site."""
    pick = random.Random(f"deals {seed}").choice

    def term(per, usd):
        dates = {"first": pick([None, "2030-03"]), "until": pick([None, "2031-05"])} if per != "once" else {}
        return {"name": per, "usd": pick([usd, usd, -usd / 10]), "per": per, "escalation": pick([0, 0.05]), **dates}

    def feed(old):
        steps = [dict(step) | {"curtailed_hours_per_year": pick([0, 0, 5, 12])} for step in old.steps]
        return dict(old) | {"steps": steps, "min_billed_share": pick([0, 0.3, 0.85])}

    def site(old):
        prices = {"once": 2e5, "year": 1e5, "mwh": 20, "kw-month": 8, "contracted-kw-month": 5}
        rents = [hall.model_copy(update={"lease_usd_per_kw_month": pick([0, 20, 60])}) for hall in old.halls]
        deal = {
            "feeds": [feed(one) for one in old.feeds],
            "halls": rents,
            "terms": [term(per, usd) for per, usd in prices.items() if pick([0, 1])],
            "energy_escalation": pick([0, 0.06, -0.03]),
            "sales_tax_rate": pick([0, 0.08]),
            "sales_tax_exempt_until": pick([None, "2030-02", "2030-09"]),
            "property_tax_rate": pick([0, 0.02]),
            "it_assessed_shares": pick([(), (0.9, 0.5, 0.2)]),
            "property_tax_abatement": pick([0, 0.75]),
            "property_tax_abatement_years": pick([None, 0.5]),
        }
        return Site(**dict(old) | deal)

    power = study.power.model_copy(update={"max_engine_hours_per_year": pick([0, 8, 100])})
    return study.model_copy(update={"sites": tuple(map(site, study.sites)), "power": power})


def small_study(racks=4, site=None, **changes):
    """Small pods of two racks, in a hall of one lane. `site` holds changes to the one site."""
    hall = {"length_m": 14, "width_m": 6.5, "column_spacing_m": 0} | changes.pop("hall", {})
    sites = changes.pop("sites", None) or [make_site(**{"land_ha": 2} | (site or {}))]
    return make_study(72 * racks, changes.pop("equipment", SMALL_PODS), hall=hall, sites=sites, **changes)


def ramp(*steps, name="A", **changes):
    """A feed from (MW, month) or (MW, month, dollars) steps."""
    keys = ("total_mw", "ready", "connection_usd")
    return Feed(name=name, steps=[dict(zip(keys, step, strict=False)) for step in steps], **changes)
