"""Each cluster serves its own steps with a rack that they allow, in its own halls and on its own fabric."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from gridhall.checks.faults import disagreements, first_faults
from gridhall.checks.rows import compute_racks
from gridhall.plan.columns import SCHEMAS
from gridhall.plan.result import Campus, Cluster, Fault, Plan
from gridhall.study.lineups import added_gpus
from gridhall.study.months import month_text

RULES = ("available", "rack-list", "clusters")
NAMED_BY_THE_CAMPUS = ("rack", "switch", "cooling", "storage_speed")
ADDED_UP = ("battery_mw", "battery_mwh")


def faults(plan: Plan) -> Iterator[Fault]:
    yield from first_faults("available", _early_faults(plan))
    if plan.campus.clusters or any(step.racks for step in plan.study.demand):
        yield from first_faults("rack-list", _step_faults(plan))
    if plan.campus.clusters:
        yield from first_faults("clusters", chain(_figure_faults(plan), _home_faults(plan), _crossing_faults(plan)))


def _early_faults(plan: Plan) -> Iterator[str]:
    for model, rows in compute_racks(plan).groupby("model"):
        rack = plan.study.catalog.racks.get(model)  # the rule `equipment` names an unknown one
        if rack and rack.available is not None:
            for row in rows[rows["live"] < month_text(rack.available)].itertuples():
                yield f"rack {row.rack} is live in {row.live}; {model} is available from {month_text(rack.available)}"


def _step_faults(plan: Plan) -> Iterator[str]:
    study, clusters = plan.study, plan.campus.clusters
    added = Counter[str]()
    for step, gpus in zip(study.demand, added_gpus(study), strict=True):
        by, allowed = month_text(step.by), step.racks or study.choices.racks
        serving = [cluster for cluster in clusters if by in cluster.steps]
        if len(serving) != 1:
            yield f"plan.json has {len(serving)} clusters for the demand step of {by}; it needs one"
            continue
        added[serving[0].name] += gpus
        if gpus and serving[0].rack not in allowed:
            yield f"the step of {by} is served by {serving[0].rack}; it allows {' or '.join(allowed)}"
    for cluster in clusters:
        if cluster.demand_gpus != added[cluster.name]:
            stated = f"cluster {cluster.name} has demand_gpus = {cluster.demand_gpus:,}"
            yield f"{stated}; its steps add {added[cluster.name]:,}"


def _figure_faults(plan: Plan) -> Iterator[str]:
    """The rule `summary` holds the campus's counts, and those of each of several clusters, against the tables."""
    campus, (first, *later) = plan.campus, plan.campus.clusters
    keys = (
        NAMED_BY_THE_CAMPUS if later else sorted(Cluster.model_fields.keys() & Campus.model_fields.keys() - {"fabric"})
    )
    yield from disagreements("plan.json", campus, {key: getattr(first, key) for key in keys}, f"cluster {first.name}")
    sums = {key: sum(getattr(cluster, key) for cluster in campus.clusters) for key in ADDED_UP if later}
    yield from disagreements("plan.json", campus, sums, "its clusters")
    for cluster in campus.clusters:
        true = {"distribution": plan.study.distribution(cluster.rack)}
        yield from disagreements(f"cluster {cluster.name}", cluster, true, "the study")


def _home_faults(plan: Plan) -> Iterator[str]:
    """A row that names a hall is of that hall's cluster."""
    homes = plan.tables["halls"].set_index("hall")["cluster"]
    for name, table in plan.tables.items():
        if name in SCHEMAS and {"hall", "cluster"} <= SCHEMAS[name].keys():
            true = table["hall"].map(homes)
            for row in np.flatnonzero(true.notna() & (true != table["cluster"])):
                hall = table["hall"].iloc[row]
                stated = f"{name}.csv, row {row + 2} has cluster = {table['cluster'].iloc[row]!r}"
                yield f"{stated}; hall {hall} is of cluster {homes[hall]}"


def _crossing_faults(plan: Plan) -> Iterator[str]:
    if not plan.campus.clusters[1:]:
        return
    racks, cables, power = (plan.tables[name] for name in ("racks", "cables", "power"))
    of_rack = racks.set_index("rack")["cluster"]
    lower, upper = (cables[end].map(of_rack).to_numpy() for end in ("from_rack", "to_rack"))
    for row in np.flatnonzero(lower != upper):
        yield f"cables.csv, row {row + 2} joins the compute fabrics of clusters {lower[row]} and {upper[row]}"
    ends = [(cables[f"{end}_device"].to_numpy(), own) for end, own in (("from", lower), ("to", upper))]
    homes = {pair for devices, own in ends for pair in zip(devices, own, strict=True)}
    for device, count in sorted(Counter(device for device, _ in homes).items()):
        if count > 1:
            yield f"cables.csv has the device {device} in {count} clusters"
    of_hall = plan.tables["halls"].set_index("hall")["cluster"]
    of_element = dict(zip(power["element"], power["hall"].map(of_hall).fillna(""), strict=True))
    for rack in racks[racks["kind"] != "installed"].drop_duplicates(["fed_by", "cluster"]).itertuples():
        for name in rack.fed_by.split("|"):
            if (other := of_element.get(name)) and other != rack.cluster:
                yield f"rack {rack.rack} of cluster {rack.cluster} hangs on {name}, of cluster {other}"
