"""Whatever is sized passes the checks, which share no sizing code with it."""

import random

import pytest

from gridhall.checks.power import protection
from gridhall.checks.power import tree as power_tree
from gridhall.engineering.power.tables import GroupSpec
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import load_catalog
from tests.support import edits
from tests.support.power_plans import LIVE, make_row, pod_rows, power_plan

CATALOG = load_catalog()
FULLEST = {name.partition("-x")[0]: name for name in CATALOG.racks}.values()  # of each server


def random_groups(rng, rack_kw):
    def half_pod(name):
        return make_row(
            name,
            compute=(rng.randint(1, 10), rack_kw),
            leaf=(rng.randint(0, 3), rng.uniform(2, 25)),
            cdu=(rng.randint(0, 2), rng.uniform(5, 50)),
        )

    rows = [half_pod(f"P{number}") for number in range(rng.randint(1, 10))]
    hub = [make_row(f"S{n}", spine=(rng.randint(1, 20), rng.uniform(1, 80))) for n in range(rng.randint(1, 4))]
    return [GroupSpec("G", "H1", LIVE, rows), GroupSpec("HUB", "H1", LIVE, hub)]


def random_plan(rack, redundancy, distribution, seed=0):
    rng = random.Random(f"{rack} {redundancy} {distribution} {seed}")
    rack_kw = CATALOG.racks[rack].rated_kw
    return power_plan(
        rack,
        redundancy,
        groups=random_groups(rng, rack_kw),
        gas_steps=rng.choice([0, 3]),
        battery_mw=rng.choice([0, rng.uniform(0.01, 5)]),
        rack_storage_kw=rng.choice([0, rng.uniform(0.01, 0.6) * rack_kw]),
        installed_kw=rng.choice([0, 300]),
        power={"distribution": distribution, "ups_minutes": rng.uniform(1, 240), "fuel_hours": rng.uniform(1, 720)},
        workload={"kind": rng.choice(["training", "inference"])},
    )


@pytest.mark.slow
@pytest.mark.parametrize("distribution", CATALOG.distributions)
@pytest.mark.parametrize("rack", [*FULLEST, "dgx-h100-x1", "dgx-h100-x3"])
def test_every_design_passes_the_checks(rack, distribution):
    for redundancy in CATALOG.redundancy:
        if CATALOG.distributions[distribution].dc and not CATALOG.racks[rack].busbar_v:
            with pytest.raises(Unbuildable, match="take AC"):
                random_plan(rack, redundancy, distribution)
        else:
            plan = random_plan(rack, redundancy, distribution)
            assert [*power_tree.faults(plan), *protection.faults(plan)] == []


@pytest.mark.slow
@pytest.mark.parametrize("redundancy", CATALOG.redundancy)
@pytest.mark.parametrize(
    "equipment",
    [
        {"power_units": {"ups": {"ratings": [200]}}},  # smaller than one row
        {"power_rules": {"standard": {"generator_step_share": 0.1}}},
        {"racks": {"gb300-nvl72": {"peak_kw": 500}}},
        {"racks": {"gb300-nvl72": {"supplies_needed": 8}}},
        {"racks": {"gb300-nvl72": {"rated_kw": 600, "peak_kw": 700, "busbar_v": 400, "distribution": "800vdc"}}},
    ],
    ids=["small-ups", "weak-generator", "high-spike", "no-spare-supply", "600-kw-rack"],
)
def test_designs_from_a_changed_catalogue_pass_too(equipment, redundancy):
    plan = power_plan(redundancy=redundancy, pods=2, equipment=equipment)
    assert [*power_tree.faults(plan), *protection.faults(plan)] == []


@pytest.mark.parametrize("redundancy", CATALOG.redundancy)
@pytest.mark.parametrize("rack", ["dgx-h100-x4", "dgx-b200-x2", "vera-rubin-nvl72"])  # 3 inlets, 1 inlet, and DC
def test_one_group_serves_pods_of_two_sizes_with_the_spines_and_the_core(rack, redundancy):
    rack_kw = CATALOG.racks[rack].rated_kw
    rows = [*pod_rows("P1", rack_kw), make_row("P2A", compute=(1, rack_kw), leaf=(1, 7))]
    rows += [make_row("S", spine=(3, 13.8)), make_row("C", core=(1, 3.4))]
    plan = power_plan(rack, redundancy, groups=[GroupSpec("G", "H1", LIVE, rows)])
    assert [*power_tree.faults(plan), *protection.faults(plan)] == []


@pytest.mark.parametrize("busbar_v", [0, 50])
def test_taps_carry_top_of_rack_leaves_and_shelves_do_not(busbar_v, monkeypatch):
    monkeypatch.setattr("gridhall.checks.faults.MOST_FAULTS", 1000)

    def sized(rack_kw):
        rows = [make_row("A", compute=(4, rack_kw))]
        equipment = {"servers": {"dgx-h100": {"busbar_v": busbar_v}}}
        plan = power_plan("dgx-h100-x4", "N+1", groups=[GroupSpec("G", "H1", LIVE, rows)], equipment=equipment)
        return edits.both(edits.campus(switch="q3400"), edits.cells("racks", "rated_kw > 0", rated_kw=54.8))(plan)

    def with_leaves(plan):  # two of 7 kW, over servers of 40.8 kW
        return edits.rows("racks", lambda racks: racks.assign(leaves=2))(plan)

    assert list(protection.faults(with_leaves(sized(54.8)))) == []
    assert any("COMPUTE" in fault.message for fault in protection.faults(with_leaves(sized(40.8))))
