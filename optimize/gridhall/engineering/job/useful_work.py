"""How much of the fleet's time a job turns into progress."""

import math

from gridhall.engineering.job import formulas
from gridhall.engineering.job.work import Checkpoints, Step, Work
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD
from gridhall.study.job import BYTES_PER_VALUE, Job
from gridhall.study.schema import Requirements

JOB_RATIOS = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 16, 32, 64)
FLOPS_PER_PARAMETER_TOKEN = 6  # two forward and four backward
BACKWARD_SHARE = 4 / 6
LEAST_GOODPUT = 1e-12  # so that a job that never finishes a step still has a price per hour


def oversubscription_options(study: Requirements) -> tuple[float, ...]:
    """The ratios that the solver may choose from. Only a training job gives bandwidth a value.

    They then come from a fixed list, so that a looser limit keeps every one of them.
    """
    limit = study.fabric.max_oversubscription
    if study.job is None or study.workload.kind != "training":
        return (limit,)
    return tuple(ratio for ratio in JOB_RATIOS if ratio <= limit)


def gpu_worth(study: Requirements, rack_name: str) -> float:
    """The reference GPUs that one GPU of this rack counts for."""
    name = study.catalog.racks[rack_name].gpu
    gpu, reference = study.catalog.gpus[name], study.catalog.gpus[study.workload.reference_gpu or name]
    if study.workload.kind == "inference":
        return gpu.memory_tb_per_s / reference.memory_tb_per_s
    return gpu.fp8_tflops / reference.fp8_tflops


def useful_work(
    study: Requirements, rack_name: str, racks: int, oversubscription: float, write_gb_per_s: float
) -> Work | None:
    """The study's job on `racks` compute racks, with the whole campus's storage writing at `write_gb_per_s`."""
    job = study.job
    if job is None:
        return None
    rack, rates = study.catalog.racks[rack_name], study.catalog.failures[STANDARD]
    gpu, worth = study.catalog.gpus[rack.gpu], gpu_worth(study, rack_name)
    training = study.workload.kind == "training"
    fleet_gpus = racks * rack.gpus

    state_gb = job.weights_gb + (max(job.checkpoint_gb, job.weights_gb) if training else 0)
    model_gpus = formulas.gpus_to_hold(state_gb, job.memory_headroom, gpu.memory_gb)
    asked_gpus = ceil_div(job.gpus, worth) if job.gpus else fleet_gpus
    if model_gpus > min(asked_gpus, fleet_gpus):
        has = f"job.gpus allows {asked_gpus:,}" if asked_gpus < fleet_gpus else f"the demand buys {fleet_gpus:,}"
        raise Unbuildable(
            "model-memory",
            f"the model takes {state_gb * (1 + job.memory_headroom):,.0f} GB with its headroom, which is "
            f"{model_gpus:,} {rack.gpu} GPUs of {gpu.memory_gb:g} GB; {has}",
            model_gpus - min(asked_gpus, fleet_gpus),
        )

    nodes = math.ceil(fleet_gpus / rack.gpus_per_node)
    swaps_per_1000_days = rates.failures_per_1000_node_days + rates.slow_per_1000_node_days
    node_mttf_s = formulas.mttf_s(rack.gpus_per_node / rates.rated_node_gpus, swaps_per_1000_days)
    down_share = rates.replacement_hours * 3600 / (node_mttf_s + rates.replacement_hours * 3600)
    spares, covered = formulas.best_spares(nodes, (fleet_gpus - model_gpus) // rack.gpus_per_node, down_share)
    working_gpus = fleet_gpus - spares * rack.gpus_per_node

    job_gpus = min(asked_gpus, working_gpus) if training or job.gpus else model_gpus
    jobs = working_gpus / job_gpus
    rated_nodes = max(job_gpus, rack.gpus_per_node) / rates.rated_node_gpus  # a node fails as a whole
    mttf_s = formulas.mttf_s(rated_nodes, rates.failures_per_1000_node_days)
    slow_gpus = rated_nodes * rates.slow_per_1000_node_days / 1000 * rates.slow_minutes * 60 / formulas.DAY_S
    transfer_s = (job.checkpoint_gb if training else job.weights_gb) / (write_gb_per_s / jobs)
    restart_s = rates.restart_minutes * 60 + transfer_s

    if training:
        step = _step(study, job, rack_name, job_gpus, model_gpus, oversubscription)
        checkpoints = _checkpoints(job, transfer_s, mttf_s)
        write_share = checkpoints.interval_s / (checkpoints.interval_s + transfer_s)
        failure_share = formulas.progress_share(checkpoints.interval_s, transfer_s, restart_s, mttf_s) / write_share
    else:
        step, checkpoints, write_share = None, None, 1.0
        failure_share = mttf_s / (mttf_s + restart_s)  # a replica has no work to lose
    shares = {
        "spare nodes": working_gpus / fleet_gpus,
        "waiting for replacements": covered,
        "failures and restarts": failure_share,
        "writing checkpoints": write_share,
        "slow GPUs": 1 + rates.slowdown * math.expm1(-slow_gpus),
        "all-reduce": step.compute_s / (step.compute_s + step.exposed_s) if step else 1.0,
    }
    return Work(
        goodput=max(math.prod(shares.values()), LEAST_GOODPUT),
        shares=shares,
        state_gb=state_gb,
        model_gpus=model_gpus,
        job_gpus=job_gpus,
        jobs=jobs,
        mttf_s=mttf_s,
        restart_s=restart_s,
        failures_per_day=formulas.DAY_S / mttf_s * jobs,
        slow_gpus=slow_gpus,
        spare_nodes=spares,
        replacement_hours=rates.replacement_hours,
        step=step,
        checkpoints=checkpoints,
    )


def _step(study: Requirements, job: Job, rack_name: str, gpus: float, model_gpus: int, oversubscription: float) -> Step:
    """A replica is cut into stages of one scale-up domain each. Gradients are summed in the domain, then between."""
    rack, training = study.catalog.racks[rack_name], study.catalog.training[STANDARD]
    gpu, reference_gpus = study.catalog.gpus[rack.gpu], gpus * gpu_worth(study, rack_name)
    tokens = job.batch_tokens or training.batch_tokens_per_gpu * reference_gpus
    flops = FLOPS_PER_PARAMETER_TOKEN * (job.active_parameters_billions or job.parameters_billions) * 1e9 * tokens
    peak_flops = gpu.fp8_tflops * 1e12 / max(1, BYTES_PER_VALUE[job.precision])
    compute_s = flops / (gpus * peak_flops * training.compute_efficiency)

    domain_gpus = min(gpus, rack.gpus // rack.servers)
    stages = math.ceil(model_gpus / domain_gpus)
    stage_gb, replicas = job.weights_gb / stages, gpus / (domain_gpus * stages)
    scale_up_s = formulas.ring_s(stage_gb, domain_gpus, gpu.scale_up_gb_per_s)
    fabric_s = formulas.ring_s(stage_gb, replicas, domain_gpus * rack.nic_gbps / 8, oversubscription)
    hidden_s = min(training.overlap * (scale_up_s + fabric_s), BACKWARD_SHARE * compute_s)
    return Step(
        tokens=tokens,
        compute_s=compute_s,
        gradients_gb=job.weights_gb,
        stages=stages,
        ring_gb=formulas.ring_gb(stage_gb, replicas),
        oversubscription=oversubscription,
        scale_up_s=scale_up_s,
        fabric_s=fabric_s,
        exposed_s=scale_up_s + fabric_s - hidden_s,
    )


def _checkpoints(job: Job, write_s: float, mttf_s: float) -> Checkpoints:
    best_s = formulas.best_interval_s(write_s, mttf_s)
    return Checkpoints(
        size_gb=job.checkpoint_gb,
        write_s=write_s,
        young_daly_s=formulas.young_daly_s(write_s, mttf_s),
        best_interval_s=best_s,
        interval_s=job.checkpoint_minutes * 60 if job.checkpoint_minutes else best_s,
    )
