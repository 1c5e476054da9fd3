"""The storage, front-end and management racks that each pod carries."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from gridhall.engineering.fabric.frontend import PodFrontend, frontend_purchase, named, size_frontend
from gridhall.engineering.job.useful_work import gpu_worth
from gridhall.engineering.money.bill import Line, Purchase
from gridhall.engineering.rounding import ROUNDING, ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.equipment.compute import Switch
from gridhall.equipment.support import Appliance
from gridhall.study.schema import Requirements

MAX_CABINETS = 1000  # of one kind in one pod: far more than any floor holds


@dataclass(frozen=True)
class SupportRack:
    kind: Literal["storage", "frontend"]
    model: str
    devices: int  # appliances or front-end switches; management switches count only in the load and the mass
    rated_kw: float
    mass_kg: float


@dataclass(frozen=True)
class Need:
    """What one pod asks of storage."""

    read_gb_per_s: float
    write_gb_per_s: float
    dataset_tb: float
    models_tb: float


@dataclass(frozen=True)
class Support:
    """What one pod carries. Two are equal where their equipment is."""

    racks: tuple[SupportRack, ...]
    purchase: Purchase
    write_gb_per_s: float
    read_gb_per_s: float
    capacity_tb: float
    frontend: PodFrontend
    need: Need = field(compare=False)

    def total(self, kind: str, figure: str) -> float:
        return float(sum(getattr(rack, figure) for rack in self.racks if rack.kind == kind))


def storage_speeds(study: Requirements) -> tuple[str, ...]:
    """The speeds that the solver may choose from. Only a job gives speed a value."""
    speeds = study.catalog.storage_speeds
    if study.storage.speed is not None:
        named(speeds, study.storage.speed, "storage.speed")
        return (study.storage.speed,)
    if study.job is None:
        return (STANDARD,)
    return tuple(sorted(speeds, key=lambda name: (speeds[name].write_gb_per_s_per_gpu, name)))


def pod_support(
    study: Requirements, rack_name: str, speed: str, pod_racks: int, pods: float, tiers: int | None = None
) -> Support:
    """What a pod of `pod_racks` compute racks carries. `pods` is the cluster's racks over the pod's, unrounded.

    A smaller last pod joins the front end of the whole pods, and so is given their `tiers`.
    """
    catalog, need = study.catalog, _need(study, rack_name, speed, pod_racks, pods)
    model = catalog.storage_speeds[speed].appliance
    appliance = named(catalog.appliances, model, f"equipment.storage_speeds.{speed}.appliance")
    count, gb_per_s = _appliances(catalog, appliance, need), max(need.read_gb_per_s, need.write_gb_per_s)
    alike = 1 if tiers else ceil_div(pods)
    rack, switch_name = catalog.racks[rack_name], catalog.frontend[STANDARD].switch
    frontend = size_frontend(catalog, rack, pod_racks, alike, count, count * appliance.links, gb_per_s, tiers or 2)
    racks = _fill(catalog, "storage", model, appliance, count) + _fill(
        catalog, "frontend", switch_name, catalog.switches[switch_name], frontend.switches, frontend.management_switches
    )
    cabinet = catalog.cabinets[STANDARD]

    def cabinets(asset: str, kind: str) -> Line:
        quantity = sum(rack.kind == kind for rack in racks)
        return Line(asset, f"Cabinet, {kind}", quantity, "each", cabinet.price_usd, cabinet.mark_of("price_usd"))

    title = appliance.title or model
    appliances = Line("storage", title, count, "each", appliance.price_usd, appliance.mark_of("price_usd"))
    own = Purchase((appliances, cabinets("storage", "storage"), cabinets("network", "frontend")))
    sustained = count * appliance.sustained_share
    return Support(
        racks=racks,
        purchase=own + frontend_purchase(catalog, frontend),
        write_gb_per_s=min(sustained * appliance.write_gb_per_s, frontend.storage_gb_per_s),
        read_gb_per_s=min(sustained * appliance.read_gb_per_s, frontend.storage_gb_per_s),
        capacity_tb=count * appliance.capacity_tb,
        frontend=frontend,
        need=need,
    )


def storage_table(study: Requirements, speed: str, pods: Sequence[tuple[Support, int]]) -> pd.DataFrame:
    """The whole campus's need, against what is bought. `pods` holds what each size of pod carries, and how many."""
    grade, management = study.catalog.storage_speeds[speed], study.catalog.management[STANDARD]
    sums = sum(pd.Series(_figures(support)) * count for support, count in pods)
    assert isinstance(sums, pd.Series)
    by_study = study.storage.read_gb_per_s_per_gpu > grade.read_gb_per_s_per_gpu
    reads = "storage.read_gb_per_s_per_gpu" if by_study else f"speed {speed}"
    holds = f"{sums.dataset_tb:,.0f} TB of data and {sums.models_tb:,.1f} TB of checkpoints"
    tiers = f"{sums.leaves:,.0f} leaves and {sums.upper:,.0f} above them, in {pods[0][0].frontend.tiers} tiers"
    managed = f"{sums.managers:,.0f} switches; both networks draw {sums.frontend_kw:,.1f} kW"
    rows = [
        ("read throughput", sums.read_need, sums.read, "GB/s", f"data loading, by {reads}"),
        ("write throughput", sums.write_need, sums.write, "GB/s", f"checkpoints, by speed {speed}"),
        ("capacity", sums.dataset_tb + sums.models_tb, sums.capacity_tb, "TB", holds),
        (
            "appliances",
            sums.appliances,
            sums.appliances,
            "each",
            f"{grade.appliance}; {sums.storage_kw:,.1f} kW in all",
        ),
        ("front-end ports", sums.ports_used, sums.ports, "ports", tiers),
        ("management ports", sums.management_links, sums.managers * management.ports, "ports", managed),
    ]
    return pd.DataFrame(rows, columns=["item", "needed", "bought", "unit", "basis"]).round(3)


def _figures(support: Support) -> dict[str, float]:
    need, frontend = support.need, support.frontend
    return {
        "read_need": need.read_gb_per_s,
        "write_need": need.write_gb_per_s,
        "dataset_tb": need.dataset_tb,
        "models_tb": need.models_tb,
        "read": support.read_gb_per_s,
        "write": support.write_gb_per_s,
        "capacity_tb": support.capacity_tb,
        "appliances": support.total("storage", "devices"),
        "storage_kw": support.total("storage", "rated_kw"),
        "frontend_kw": support.total("frontend", "rated_kw"),
        "leaves": frontend.leaves,
        "upper": frontend.upper_switches,
        "ports_used": frontend.ports_used,
        "ports": frontend.switches * frontend.ports,
        "managers": frontend.management_switches,
        "management_links": frontend.management_links,
    }


def _need(study: Requirements, rack_name: str, speed: str, pod_racks: int, pods: float) -> Need:
    wanted, grade = study.storage, study.catalog.storage_speeds[speed]
    gpus = pod_racks * study.catalog.racks[rack_name].gpus
    return Need(
        read_gb_per_s=gpus * max(grade.read_gb_per_s_per_gpu, wanted.read_gb_per_s_per_gpu),
        write_gb_per_s=gpus * grade.write_gb_per_s_per_gpu,
        dataset_tb=gpus * grade.dataset_tb_per_gpu if wanted.dataset_tb is None else wanted.dataset_tb / pods,
        models_tb=_models_tb(study, gpus * pods * gpu_worth(study, rack_name)) / pods,
    )


def _appliances(catalog: Catalog, appliance: Appliance, need: Need) -> int:
    medium = named(catalog.media, catalog.frontend[STANDARD].pod_medium, "equipment.frontend.standard.pod_medium")
    links_gb_per_s = appliance.links * medium.gbps / 8
    fills = (
        need.read_gb_per_s / min(appliance.read_gb_per_s * appliance.sustained_share, links_gb_per_s),
        need.write_gb_per_s / min(appliance.write_gb_per_s * appliance.sustained_share, links_gb_per_s),
        (need.dataset_tb + need.models_tb) / appliance.capacity_tb,
    )
    return max(1, ceil_div(max(fills)))


def _models_tb(study: Requirements, reference_gpus: float) -> float:
    """Each training job keeps checkpoints of its own; replicas that serve a model share its versions."""
    job = study.job
    if job is None:
        return 0
    if study.workload.kind == "inference":
        return study.storage.checkpoints_kept * job.weights_gb / 1000
    jobs = max(1, reference_gpus / (job.gpus or reference_gpus))
    return jobs * study.storage.checkpoints_kept * job.checkpoint_gb / 1000


def _fill(
    catalog: Catalog,
    kind: Literal["storage", "frontend"],
    model: str,
    device: Appliance | Switch,
    devices: int,
    management_switches: int = 0,
) -> tuple[SupportRack, ...]:
    """Spread the devices evenly over the fewest cabinets whose height and heat allow it."""
    cabinet, air_kw = catalog.cabinets[STANDARD], catalog.floor[STANDARD].room_air_kw
    extra = catalog.management[STANDARD]

    def rack(own: int, others: int) -> SupportRack:
        rated_kw = own * device.max_kw + others * extra.max_kw
        mass_kg = cabinet.mass_kg + own * device.mass_kg + others * extra.mass_kg
        return SupportRack(kind, model, own, round(rated_kw, 6), round(mass_kg, 6))

    for count in range(1, min(max(devices, management_switches), MAX_CABINETS) + 1):
        most, most_extra = -(-devices // count), -(-management_switches // count)
        fits = most * device.height_u + most_extra * extra.height_u <= cabinet.height_u
        if fits and most * device.max_kw + most_extra * extra.max_kw <= air_kw + ROUNDING:
            return tuple(rack((devices + i) // count, (management_switches + i) // count) for i in range(count)[::-1])
    raise Unbuildable(
        "storage",
        f"each pod needs {devices:,} of {model}, at {device.height_u}U and {device.max_kw:g} kW each; they do not fit "
        f"{MAX_CABINETS:,} {kind} racks of {cabinet.height_u}U, from each of which room air takes {air_kw:g} kW",
        devices,
    )
