"""Storage and front-end racks against what the study needs."""

import math
from collections.abc import Iterator

import pandas as pd

from gridhall.checks.faults import first_faults
from gridhall.checks.rows import compute_racks
from gridhall.checks.scope import each_cluster
from gridhall.equipment.catalog import STANDARD
from gridhall.plan.result import Fault, Plan

RULES = ("storage",)
TOLERANCE = 1e-6


@each_cluster
def faults(plan: Plan) -> Iterator[Fault]:
    yield from first_faults("storage", _messages(plan))


def _messages(plan: Plan) -> Iterator[str]:
    study, speed, racks = plan.study, plan.campus.storage_speed, plan.tables["racks"]
    if speed not in study.catalog.storage_speeds or study.storage.speed not in (None, speed):
        allowed = study.storage.speed or " or ".join(study.catalog.storage_speeds)
        yield f"plan.json gives the storage speed as {speed!r}; the study allows {allowed}"
        return
    yield from _cabinet_faults(plan)
    months = sorted(compute_racks(plan)["live"].unique())
    for month in months:
        yield from _storage_faults(plan, racks[racks["live"] <= month], month, last=month == months[-1])
    yield from _frontend_faults(plan)


def _cabinet_faults(plan: Plan) -> Iterator[str]:
    """A rack that claims devices must have the height for them, and state their load."""
    catalog, racks = plan.study.catalog, plan.tables["racks"]
    height_u = catalog.cabinets[STANDARD].height_u
    for rack in racks[racks["kind"].isin(["storage", "frontend"])].itertuples():
        device = (catalog.appliances if rack.kind == "storage" else catalog.switches).get(rack.model)
        if device is None:
            yield f"{rack.rack} holds {rack.model!r}, which is no {rack.kind} device of the catalogue"
        elif rack.devices * device.height_u > height_u:
            yield f"{rack.rack} holds {rack.devices * device.height_u:g}U of devices, and is {height_u}U high"
        elif not rack.rated_kw >= rack.devices * device.max_kw - TOLERANCE:
            yield f"{rack.rack} is rated {rack.rated_kw:g} kW; its devices draw {rack.devices * device.max_kw:g} kW"


def _storage_faults(plan: Plan, live: pd.DataFrame, month: str, last: bool) -> Iterator[str]:
    """Throughput must keep step with the GPUs. The data set and the checkpoints must fit once all is live."""
    study, catalog = plan.study, plan.study.catalog
    grade = catalog.storage_speeds[plan.campus.storage_speed]
    gpus = (live["kind"] == "compute").sum() * catalog.racks[plan.campus.rack].gpus
    counts = live[live["kind"] == "storage"].groupby("model")["devices"].sum()
    held = [(catalog.appliances[model], count) for model, count in counts.items() if model in catalog.appliances]
    reads = gpus * max(grade.read_gb_per_s_per_gpu, study.storage.read_gb_per_s_per_gpu)
    writes = gpus * grade.write_gb_per_s_per_gpu
    figures = [
        ("reads", "GB/s", sum(count * unit.sustained_share * unit.read_gb_per_s for unit, count in held), reads),
        ("writes", "GB/s", sum(count * unit.sustained_share * unit.write_gb_per_s for unit, count in held), writes),
    ]
    if last:
        dataset_tb = gpus * grade.dataset_tb_per_gpu if study.storage.dataset_tb is None else study.storage.dataset_tb
        capacity_tb = sum(count * unit.capacity_tb for unit, count in held)
        figures.append(("holds", "TB", capacity_tb, dataset_tb + _checkpoints_tb(plan, gpus)))
    for verb, unit, bought, needed in figures:
        if bought < needed * (1 - TOLERANCE):
            yield f"in {month} storage {verb} {bought:,.0f} {unit}; {gpus:,} GPUs need {needed:,.0f} {unit}"


def _checkpoints_tb(plan: Plan, gpus: int) -> float:
    study, job = plan.study, plan.study.job
    if job is None:
        return 0
    if study.workload.kind == "inference":
        return study.storage.checkpoints_kept * job.weights_gb / 1000
    own = study.catalog.racks[plan.campus.rack].gpu
    worth = study.catalog.gpus[own].fp8_tflops / study.catalog.gpus[study.workload.reference_gpu or own].fp8_tflops
    jobs = max(1, gpus * worth / job.gpus) if job.gpus else 1
    return jobs * study.storage.checkpoints_kept * job.checkpoint_gb / 1000


def _frontend_faults(plan: Plan) -> Iterator[str]:
    """Each pod needs ports for its nodes and appliances, for both ends of their uplinks, and for management."""
    catalog, racks = plan.study.catalog, plan.tables["racks"]
    rules, management, model = catalog.frontend[STANDARD], catalog.management[STANDARD], catalog.racks[plan.campus.rack]
    gbps = catalog.media[rules.pod_medium].gbps
    ports = {name: one.ports * min(one.max_split, one.port_gbps // gbps) for name, one in catalog.switches.items()}
    compute, frontend = racks[racks["kind"] == "compute"], racks["kind"] == "frontend"
    in_time = frontend & (racks["live"] <= racks["pod"].map(compute.groupby("pod")["live"].min()).fillna(""))

    def by_device(figures: dict[str, float], rows: pd.Series) -> pd.Series:
        return (racks["devices"] * racks["model"].map(figures).astype(float)).where(rows).fillna(0)

    storage = racks["kind"] == "storage"
    switch_kw = by_device({name: switch.max_kw for name, switch in catalog.switches.items()}, in_time)
    pods = pd.DataFrame(
        {
            "racks": racks["kind"] == "compute",
            "storage_links": by_device({name: unit.links for name, unit in catalog.appliances.items()}, storage),
            "ports": by_device(dict(ports), in_time),
            "management_kw": racks["rated_kw"].where(in_time, 0) - switch_kw,
        }
    ).groupby(racks["pod"])
    for pod, count, storage_links, has_ports, management_kw in pods.sum().itertuples():
        nodes = count * math.ceil(model.gpus / model.gpus_per_node)
        node_links = nodes * rules.links_per_node
        needed = node_links + storage_links + 2 * (node_links / rules.oversubscription + storage_links)
        if has_ports < needed - TOLERANCE:
            yield f"pod {pod} has {has_ports:,.0f} front-end ports when it goes live, and needs {math.ceil(needed):,}"
        switches = math.ceil((nodes * management.ports_per_node + count * management.ports_per_rack) / management.ports)
        if management_kw < switches * management.max_kw - TOLERANCE:
            yield (
                f"the front-end racks of pod {pod} are rated {max(management_kw, 0):.2f} kW above their switches; "
                f"its {switches} management switches draw {switches * management.max_kw:.2f} kW"
            )
