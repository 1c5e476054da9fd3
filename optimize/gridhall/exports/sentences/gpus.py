"""Which GPU a figure counts. Racks hold physical GPUs; demand, rent and prices count the reference GPU."""

from collections import Counter

from gridhall.engineering.job.useful_work import gpu_worth
from gridhall.plan.result import Campus, Cluster, Plan
from gridhall.study.months import month_text
from gridhall.study.schema import Study


def gpu_name(study: Study, gpu: str) -> str:
    return study.catalog.gpus[gpu].title or gpu


def reference_name(study: Study) -> str:
    """A study names none only where all its racks hold the same GPU."""
    return gpu_name(study, study.workload.reference_gpu or study.catalog.racks[study.choices.racks[0]].gpu)


def reference_gpus(study: Study, count: float) -> str:
    return f"{count:,.0f} reference GPUs ({reference_name(study)})"


def per_gpu_hour(study: Study, usd: float) -> str:
    return f"${usd:.2f} a reference GPU-hour ({reference_name(study)})"


def fleets(plan: Plan) -> list[Cluster | Campus]:
    """Each has one kind of rack. A plan from before there were clusters has only its campuses."""
    return [one for campus in plan.summary.campuses for one in campus.clusters or (campus,)]


def gpus_by_rack(plan: Plan) -> dict[str, int]:
    """Physical GPUs, in the order in which the racks go live."""
    found: Counter[str] = Counter()
    for fleet in fleets(plan):
        found[fleet.rack] += fleet.gpus
    return found


def rack_counts(plan: Plan) -> str:
    return ", ".join(f"{one.compute_racks:,} {one.rack} rack{'s' * (one.compute_racks != 1)}" for one in fleets(plan))


def racks_by_step(plan: Plan) -> str:
    """Of one campus. Nothing where the study offers one rack."""
    study, clusters = plan.study, plan.campus.clusters
    if len({rack for step in study.demand for rack in step.racks or study.choices.racks}) < 2:
        return ""
    steps = [(one.rack, one.steps) for one in clusters]
    steps = steps or [(plan.campus.rack, tuple(month_text(step.by) for step in study.demand))]
    line = "; ".join(f"{rack} for {' and '.join(months)}" for rack, months in steps)
    return f"The rack for each demand step: {line}."


def physical_names(plan: Plan) -> str:
    study = plan.study
    return " and ".join(dict.fromkeys(gpu_name(study, study.catalog.racks[rack].gpu) for rack in gpus_by_rack(plan)))


def as_reference(plan: Plan) -> float:
    """What the plan's physical GPUs count for."""
    return sum(gpus * gpu_worth(plan.study, rack) for rack, gpus in gpus_by_rack(plan).items())


def which_gpus(plan: Plan) -> str:
    """The sentence that follows a count of the plan's GPUs."""
    names = physical_names(plan)
    if names == reference_name(plan.study):
        return f"They are physical {names} GPUs, and that is the reference GPU."
    study, by_rack = plan.study, gpus_by_rack(plan)
    each = " and ".join(f"{gpus:,} {gpu_name(study, study.catalog.racks[rack].gpu)}" for rack, gpus in by_rack.items())
    which = f"physical GPUs, {each}" if len(by_rack) > 1 else f"physical {names} GPUs"
    return f"They are {which}, and count as {reference_gpus(study, as_reference(plan))}."
