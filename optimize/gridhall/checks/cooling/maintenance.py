"""Whether any one cooling unit or length of pipe can be taken out, in every month, with no rack going dark."""

from collections.abc import Iterator

from gridhall.checks.calendar import Calendar
from gridhall.checks.cooling.heat import hall_heats, pod_faults, rack_heats
from gridhall.checks.cooling.machines import machine_faults
from gridhall.checks.rows import filled, in_hall, plant_halls
from gridhall.plan.result import Plan


def maintenance_faults(plan: Plan) -> Iterator[str]:
    """Nothing, if the cooling is concurrently maintainable. The rule `bill` sees that its rings are paid for."""
    run, racks = Calendar(plan), rack_heats(plan)
    heats = hall_heats(run, racks)
    rows = filled(plan, "cooling", "name", "kind", "path", "pipework").assign(hall=plant_halls(plan, "cooling"))
    is_ring, is_pod = rows["pipework"] == "ring", rows["kind"] == "pod-loop"
    rings = is_ring[~is_pod].groupby([rows["hall"], rows["path"]]).all().to_dict()
    for hall, heat in heats.items():
        for path, kw in heat._asdict().items():
            if kw.any() and not rings.get((hall, path)):
                yield f"the {path} path's water loop{in_hall(hall)} is no ring main, so work on it stops the cooling"
    piped = {rack.row.pod for rack in racks if rack.row.kind == "compute" and rack.liquid_kw}
    for pod in sorted(piped - set(rows["name"][is_ring & is_pod])):
        yield f"the coolant loop of pod {pod} is no ring main, so work on it stops the cooling"
    yield from machine_faults(run, heats)
    yield from pod_faults(plan, racks)
