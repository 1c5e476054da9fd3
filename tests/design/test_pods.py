"""Pods of any size, with leaves in racks of their own or at the top of each compute rack."""

from dataclasses import replace

import pytest

from gridhall.design.pods import make_pod
from gridhall.engineering.fabric.sizing import PodFabric
from gridhall.engineering.unbuildable import Unbuildable
from tests.support.studies import make_study
from tests.support.top_of_rack import H100, top_of_rack_pod, warm_study

# Eight GB200 racks on four rails: 8 x 18 links to a rail, over leaves of 72 downlinks.
GB200 = PodFabric(1, 400, 144, 4, 1, 18, 8, 2)


def kinds(pod, kind):
    return [unit for unit in pod.units if unit.kind == kind]


def test_a_last_pod_buys_only_what_its_racks_need():
    names = ("gb200-nvl72", "q3400", "liquid-dry", "standard")
    whole = make_pod(make_study(), *names, GB200, 9)
    last = make_pod(make_study(), *names, GB200.trimmed(1), 9, whole.support.frontend.tiers)
    assert (len(whole.compute), len(whole.leaf_homes)) == (8, 8)
    assert (len(last.compute), len(last.leaf_homes)) == (1, 4)  # a leaf to a rail
    assert [unit.devices for unit in kinds(last, "storage")] == [1]  # 72 TB
    assert len(kinds(last, "cdu")) == 2  # one and its spare
    assert sum(links for _, _, links in last.node_links) == 72
    assert last.rack == whole.rack


def test_top_of_rack_leaves_count_toward_the_racks_power_and_weight_and_are_bought_with_it():
    study = warm_study()
    switch, pod = study.catalog.switches["qm9700"], top_of_rack_pod(study)
    assert kinds(pod, "leaf") == []
    assert {(unit.leaves, unit.rated_kw, unit.mass_kg) for unit in kinds(pod, "compute")} == {
        (1, 42.52, 680 + switch.mass_kg)  # 4 x 10.2 + 1.72 kW
    }
    assert pod.rack.purchase.usd_by_asset == {"compute": 1_200_000, "network": switch.price_usd}
    assert pod.rack.load.air_kw == pytest.approx(42.52)
    assert sum(rack.rated_kw for row in pod.busway_rows() for rack in row if rack.kind == "compute") == 4 * 42.52


def test_each_node_reaches_the_leaves_of_its_own_rack_in_every_plane():
    pod = top_of_rack_pod(warm_study(), planes=2)
    assert pod.leaf_homes == pod.compute * 2
    assert sorted(pod.node_links) == [(rack, rack, 2 * 32) for rack in pod.compute]


def test_a_rear_door_takes_its_share_of_the_leaves_heat():
    pod = top_of_rack_pod(make_study(), cooling="rear-door")
    assert pod.rack.load.liquid_kw == pytest.approx(0.95 * 42.52)


def test_leaves_give_cold_plates_nothing_and_can_call_for_a_door():
    study = make_study(equipment={"floor": {"standard": {"room_air_kw": 16}}})
    pod = top_of_rack_pod(study, "hgx-b200-liquid-x4", "liquid-dry")  # 0.3 x 52.8 = 15.84 kW to air, and 1.72 more
    assert pod.rack.load.liquid_kw == pytest.approx(0.7 * 52.8)
    assert kinds(pod, "compute")[0].depth_m == 1.2 + 0.445


@pytest.mark.parametrize(
    ("rack", "cooling", "air_kw", "words"),
    [
        (H100, "air", 42, "with top-of-rack switches leaves 42.5 kW to room air, 0.5 kW more"),
        (H100, "immersion", 45, "is a tank"),
        ("dgx-h100-x6", "air", 100, "need 1 U, and the rack is full"),  # 6 x 8 U
        ("gb200-nvl72", "liquid-dry", 100, "the rack is full"),
    ],
)
def test_leaves_that_do_not_fit_say_why(rack, cooling, air_kw, words):
    with pytest.raises(Unbuildable, match=words):
        top_of_rack_pod(warm_study(air_kw), rack, cooling)


def test_leaves_may_take_all_the_free_height():
    study, fabric = warm_study(200), top_of_rack_pod(warm_study()).fabric  # 48 U, less 4 x 8
    assert make_pod(study, H100, "qm9700", "air", "standard", replace(fabric, leaves_per_rail=4 * 16), 4)
    with pytest.raises(Unbuildable, match="need 17 U, and the rack has 16 U free"):
        make_pod(study, H100, "qm9700", "air", "standard", replace(fabric, leaves_per_rail=4 * 17), 4)
