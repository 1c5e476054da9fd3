"""Ways to ease one limit of a study. Land is not among them: the manual says why less of it can be cheaper."""

from collections import defaultdict
from functools import partial

from gridhall.study.months import month_number, month_text
from tests.soak.random_sites import UNLIMITED
from tests.soak.random_studies import CHOICES


def eased(draft, chance):
    """The name of a limit, and a copy of the draft in which it is looser. Each limit that it has is as likely."""
    other = draft.copy()
    return drawn(chance, (*_of_tables(other, chance), *_of_document(other.document, chance))), other


def drawn(chance, named_edits):
    """Makes one of the edits, and returns its name. Each name is as likely."""
    edits = defaultdict(list)
    for name, edit in named_edits:
        edits[name].append(edit)
    name = chance.choice(sorted(edits))
    chance.choice(edits[name])()
    return name


def _set(rows, key, change):
    for row in rows:
        row[key] = change(row[key])


def _moved(months):
    return lambda month: month_text(month_number(month) + months)


def _of_tables(draft, chance):
    factor, sooner = chance.pick(1.2, 2, 10), _moved(-chance.pick(1, 3, 12))
    for site, feed in sorted({(row["site"], row["feed"]) for row in draft.feeds}):
        steps = [row for row in draft.feeds if (row["site"], row["feed"]) == (site, feed)]
        is_charged = any(term["site"] == site and term["per"] == "contracted-kw-month" for term in draft.terms)
        if not (is_charged or any(row.get("min_billed_share") for row in steps)):  # or more of it would cost more
            yield "supply", partial(_set, steps, "total_mw", lambda mw: mw * factor)
        yield "feed dates", partial(_set, steps, "ready", sooner)
    for site in draft.sites:
        yield "building time", partial(_set, [site], "construction_months", lambda months: months - 6)
        for key in ("water_m3_per_day", "max_swing_mw", "max_ramp_mw_per_min", "onsite_gas_mw"):
            if site[key] != UNLIMITED:
                yield key, partial(site.update, {key: site[key] * factor or UNLIMITED})
        if site["max_noise_dba"] != UNLIMITED:
            yield "max_noise_dba", partial(_set, [site], "max_noise_dba", lambda dba: dba + factor)
        if site["reserved_ha"]:
            yield "reserved_ha", partial(_set, [site], "reserved_ha", lambda ha: ha / factor)
    for hall in draft.halls:
        yield "listed hall dates", partial(_set, [hall], "ready", sooner)
        for key in ("floor_kpa", "max_it_mw"):
            if hall[key] != UNLIMITED:
                yield f"listed {key}", partial(hall.update, {key: hall[key] * min(2, factor)})


def _of_document(document, chance):
    factor = chance.pick(1.2, 2)
    slack = {
        "hall": {"floor_kpa": 20, "max_it_mw": 48, "max_lane_mw": None},
        "fabric": {"max_node_cable_m": 30, "max_leaf_cable_m": 100, "max_core_cable_m": 2000},
        "carbon": {"max_tonnes_per_year": None},
    }
    for name, keys in slack.items():
        for key, never_binds in keys.items():
            if document[name].get(key) != never_binds:
                yield f"{name}.{key}", partial(_set, [document[name]], key, lambda limit: limit * factor)
    yield "fabric.max_oversubscription", partial(_set, [document["fabric"]], "max_oversubscription", lambda n: n + 1)
    if document["fabric"]["rail_aligned"]:
        yield "fabric.rail_aligned", partial(document["fabric"].update, rail_aligned=False)
    power = document["power"]
    if looser := {"substation": "feed", "feed": "none"}.get(power["survive"]):
        yield "power.survive", partial(power.update, survive=looser)
    if power["maintainable"]:
        yield "power.maintainable", partial(power.update, maintainable=False)
    if power["min_availability"]:
        yield "power.min_availability", partial(_set, [power], "min_availability", lambda share: 1 - 5 * (1 - share))
    if "late" in document:
        yield "late.latest", partial(_set, [document["late"]], "latest", _moved(chance.pick(1, 9)))
    else:
        yield "late", partial(document.update, late={"rent_usd_per_gpu_hour": 9})
    for kind, names in document["choices"].items():
        for name in CHOICES[kind]:
            if name not in names:
                yield "choices", partial(names.append, name)
    for key in ("pin", "forbid"):
        if key in document:
            yield key, partial(document.pop, key)
    yield from _of_campuses(document)


def _of_campuses(document):
    campuses = document.get("campuses", {})
    is_capped = document.get("carbon", {}).get("max_tonnes_per_year") is not None
    has_clusters = "racks" in document["demand"][0]
    if "scenario" not in document and not (is_capped or has_clusters) and campuses.get("most", 1) == 1:
        yield "campuses.most", partial(document.update, campuses=campuses | {"most": 2})
    for key in ("largest_share", "least_gpus"):
        if campuses.get(key, 1) != 1:
            yield f"campuses.{key}", partial(campuses.update, {key: 1})
    for region in document.get("region", ()):
        yield "region.max_latency_ms", partial(region.pop, "max_latency_ms")
