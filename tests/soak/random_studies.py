"""A seeded random study with any of the features that a study can have."""

from copy import deepcopy

from tests.soak import variants
from tests.soak.drafts import Draft
from tests.soak.random_sites import UNLIMITED, Chance, add_sites
from tests.support.studies import SMALL_POD, SMALL_PODS

WITH_DEALS, AT_REAL_SIZE = 1000, 2000  # the first seed of each
WITH_ODDITIES = 350  # and of those in each later thousand
EQUIPMENT = {
    "racks": {"gb300-nvl72": SMALL_POD, "gb200-nvl72": SMALL_POD | {"nic_gbps": 800}},
    "switches": SMALL_PODS["switches"] | {"narrow": {"like": "q3400", "ports": 36, "price_usd": 90_000, "max_kw": 3}},
}
CHOICES = {
    "racks": ["gb300-nvl72", "gb200-nvl72", "dgx-b300-x4"],
    "switches": ["q3400", "narrow"],
    "cooling": ["liquid-dry", "liquid-tower", "rear-door"],
    "redundancy": ["N", "N+1", "4N/3", "2N"],
}


def random_draft(seed):
    chance = Chance(seed)
    kind = {0: "scenarios", 5: "campuses" if seed % 20 == 5 else "regions"}.get(seed % 10)
    racks = chance.pick(2, 3, 4) if kind else chance.pick(1, 2, 3, 4, 4, 5, 6)
    draft = Draft(_without_none(_document(chance, racks)))
    sites = 2 if kind in ("campuses", "regions") else chance.pick(1, 2, 2) + (not kind and chance.rarely(0, 1))
    add_sites(draft, chance, sites, draft.document["power"]["survive"])
    _add_decisions(draft, chance)
    if kind == "scenarios":
        _add_scenarios(draft, chance)
    elif kind:
        _add_campuses(draft, chance, with_regions=kind == "regions")
    _add_site_rules(draft, Chance(f"site rules {seed}"))
    if seed >= WITH_DEALS:
        variants.add_deals(draft, Chance(f"deals {seed}"))
        variants.add_contracts(draft, Chance(f"contracts {seed}"))
        if seed % 10 in (3, 7):
            variants.add_generation(draft)
    if seed >= AT_REAL_SIZE:
        variants.grow(draft, Chance(f"size {seed}"))
    if seed >= WITH_DEALS:
        variants.add_particulars(draft, Chance(f"particulars {seed}"))
        if seed % 1000 >= WITH_ODDITIES:
            variants.add_oddities(draft, Chance(f"oddities {seed}"))
            variants.add_series(draft, Chance(f"series {seed}"))
    return draft


def _without_none(table):
    kept = ((key, value) for key, value in table.items() if value is not None)
    return {key: _without_none(value) if isinstance(value, dict) else value for key, value in kept}


def _document(chance, racks):
    pick, rarely = chance.pick, chance.rarely
    gpus = 72 * racks - pick(0, 30)
    early = pick([], [{"total_gpus": min(gpus, pick(60, 100)), "by": "2030-01"}])
    late = {"rent_usd_per_gpu_hour": rarely(9, 0, 2), "latest": pick("2030-07", "2031-01", "2031-01")}
    groups = {"power_rules": {"standard": {"max_group_pods": pick(1, 8)}}}
    equipment = deepcopy(EQUIPMENT) | groups
    equipment["racks"]["gb300-nvl72"]["max_pod_racks"] = rarely(2, 4)
    return {
        "format": 1,
        "start": "2027-01",
        "demand": [*early, {"total_gpus": gpus, "by": "2030-04"}],
        "sites": {},
        "late": pick(None, late, late, late),
        "choices": _choices(chance),
        "workload": {"kind": rarely("training", "inference"), "reference_gpu": "gb300"},
        "power": {"survive": rarely("none", "feed", "substation"), "min_availability": rarely(0, 0.9999, 0.99998)},
        "economics": {
            "outage_usd_per_gpu_hour": rarely(pick(4, 5000), 0),
            "operating_years": 3,
            "discount_rate": pick(0, 0.08),
        },
        "hall": {
            "length_m": pick(10, 14, 14),
            "width_m": 6.5,
            "column_spacing_m": pick(0, 0, 5),
            "floor_kpa": rarely(20, 12, 14),
            "max_it_mw": pick(0.55, 0.75, 48, 48),
            "max_lane_mw": rarely(None, 0.35, 0.7),
        },
        "fabric": {
            "planes": rarely(1, 2),
            "rail_aligned": rarely(True, False),
            "max_oversubscription": rarely(1, 2, 3),
            "max_node_cable_m": rarely(30, 9, 12),
            "max_leaf_cable_m": pick(11, 100, 100),
            "max_core_cable_m": rarely(2000, 45, 70),
        },
        "carbon": {"usd_per_tonne": pick(0, 200), "max_tonnes_per_year": rarely(None, 1500, 3000)},
        "job": rarely(None, {"parameters_billions": 70}, {"parameters_billions": 8, "gpus": 36}),
        "storage": {"speed": rarely("standard", "fast", None)},
        "equipment": equipment,
    }


def _choices(chance):
    """At most one list is long, which keeps the options few."""
    pick, rarely = chance.pick, chance.rarely
    choices = {
        "racks": ["gb300-nvl72"],
        "switches": [rarely("q3400", "narrow")],
        "cooling": [pick("liquid-dry", "liquid-dry", "liquid-tower")],
        "redundancy": [chance.choice(CHOICES["redundancy"])],
    }
    if longer := pick(None, *CHOICES):
        choices[longer].append(chance.choice([name for name in CHOICES[longer] if name not in choices[longer]]))
    if "dgx-b300-x4" in choices["racks"]:
        choices["cooling"] = ["liquid-dry", "rear-door"]
    return choices


def _add_site_rules(draft, chance):
    if chance.random() < 0.3:
        del draft.document["hall"]["length_m"], draft.document["hall"]["width_m"]
    draft.document["power"]["maintainable"] = chance.rarely(False, True)
    for site in draft.sites:
        site["max_noise_dba"] = chance.pick(UNLIMITED, UNLIMITED, UNLIMITED, 54, 58, 70)
        site["reserved_ha"] = chance.rarely(0, 0.3, 0.9)


def _add_decisions(draft, chance):
    site = chance.choice(draft.sites)
    name = site["site"]
    feeds = [row["feed"] for row in draft.feeds if row["site"] == name]
    halls = [row["hall"] for row in draft.halls if row["site"] == name] + ["H1", "H2"] * (site["build_halls"] == "yes")
    point = {"hall": halls[0], "x_m": chance.pick(2, 5, 8), "y_m": 3}
    pin, forbid = chance.sample([{"feed": chance.choice(feeds)}, {"hall": chance.choice(halls)}, point, {}], 2)
    pinned, forbidden = chance.rarely(False, True), chance.rarely(False, True)
    if pinned:
        draft.document["pin"] = [{"site": name} | pin]
    if forbidden and not (pinned and forbid.items() <= pin.items()):  # that would be bad input
        draft.document["forbid"] = [{"site": name} | forbid]


def _add_scenarios(draft, chance):
    pick, rarely = chance.pick, chance.rarely
    scenarios = []
    for number, probability in enumerate(pick((0.5, 0.5), (0.7, 0.3), (0.7, 0.3), (1, 0), (0.4, 0.4, 0.2))):
        scenario = {"name": f"Future <{number}>", "probability": probability}
        if number:
            feed, last = chance.choice(draft.feeds), draft.document["demand"][-1]
            one_feed = {"site": feed["site"], "feed": feed["feed"]} | pick({"never_arrives": True}, {"slip_months": 15})
            scenario |= {
                "slip_months": pick(0, 3, 9),
                "energy_price_factor": pick(1, 2),
                "gas_price_factor": rarely(1, 3),
                "build_cost_factor": rarely(1, 1.4),
                "rent_price_factor": rarely(1, 1.5) if "late" in draft.document else None,
                "demand": rarely(None, *([last | {"total_gpus": last["total_gpus"] + more}] for more in (-72, 72))),
                "at": pick(None, [one_feed], [{"site": feed["site"], "build_cost_factor": 1.2}]),
            }
        scenarios.append(_without_none(scenario))
    draft.document |= {"scenario": scenarios, "risk": {"tail_weight": pick(0, 0.25, 1), "tail_share": pick(0.1, 0.4)}}


def _add_campuses(draft, chance, with_regions):
    pick, document = chance.pick, draft.document
    document["carbon"].pop("max_tonnes_per_year", None)  # a cap is for one campus
    half = min(72, document["demand"][-1]["total_gpus"] // 2)
    document["campuses"] = {"most": 2, "largest_share": pick(1, 0.75, 0.75), "least_gpus": chance.rarely(1, half)}
    if with_regions:
        document["workload"]["kind"] = "inference"
        document["campuses"] = pick({"most": 1}, {"most": 2}, document["campuses"])
        share = pick(0.5, 0.25)
        document["region"] = [
            {"name": "=West", "share": share, "lat": 41.6, "lon": -93.5, "max_latency_ms": pick(3, 50)},
            {"name": "East", "share": 1 - share, "lat": 41.6, "lon": -92.3, "max_latency_ms": pick(3, 50)},
        ]
