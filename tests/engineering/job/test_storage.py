import pytest

from gridhall.engineering.job.storage import pod_support, storage_speeds, storage_table
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.errors import InputError
from tests.support.studies import make_study

GB300 = "gb300-nvl72"


def devices(support, kind):
    return [rack.devices for rack in support.racks if rack.kind == kind]


def test_only_a_job_makes_speed_a_choice():
    job = {"parameters_billions": 70}
    assert storage_speeds(make_study()) == ("standard",)
    assert storage_speeds(make_study(job=job)) == ("standard", "fast", "fastest")
    assert storage_speeds(make_study(job=job, storage={"speed": "fast"})) == ("fast",)


def test_a_gb300_pod_worked_by_hand():
    support = pod_support(make_study(), GB300, "standard", 8, 2)
    # 576 TB take two appliances of 500. 144 trays have 288 links, 96 uplinks and 3 x 144 + 64 + 2 management ports.
    # Leaves: 288 + 8 + 11 down and 104 up are 411 ports, so four of 128; the uplinks fill one spine.
    assert [(rack.kind, rack.devices) for rack in support.racks] == [("storage", 2), ("frontend", 5)]
    assert [rack.rated_kw for rack in support.racks] == pytest.approx([2 * 2.4, 5 * 2.03 + 11 * 0.15])
    assert (support.read_gb_per_s, support.write_gb_per_s, support.capacity_tb) == pytest.approx((224, 176, 1000))
    assert support.purchase.usd_by_asset == pytest.approx(
        {
            "storage": 2 * 350_000 + 6000,
            "network": 5 * 70_000 + 11 * 6000 + 6000,
            "cabling": 307 * (650 + 14 * 10) + 104 * (1800 + 1.5 * 100) + 498 * 30,
        }
    )


def test_the_front_end_takes_a_third_tier_above_one_leaf_for_each_spine_port():
    study = make_study()
    assert devices(pod_support(study, GB300, "standard", 8, 32), "frontend") == [4 + 1]  # 128 leaves
    assert devices(pod_support(study, GB300, "standard", 8, 33), "frontend") == [4 + 3]  # 3 x 104 ports above them


@pytest.mark.parametrize(
    ("speed", "changes", "appliances"),
    [
        ("standard", {"storage": {"dataset_tb": 0}}, 1),
        ("fast", {}, 3),  # reads: 281 / 112
        ("fastest", {}, 7),  # writes: 576 / 88
        ("standard", {"storage": {"read_gb_per_s_per_gpu": 1}}, 6),  # 576 / 112
        ("standard", {"storage": {"dataset_tb": 4000}}, 4),  # half in each pod
        # Nine jobs of 128 GPUs each keep 100 checkpoints of 0.98 TB: 576 + 441 TB in each pod.
        ("standard", {"job": {"parameters_billions": 70, "gpus": 128}, "storage": {"checkpoints_kept": 100}}, 3),
    ],
)
def test_the_greatest_need_sets_the_appliances(speed, changes, appliances):
    assert devices(pod_support(make_study(**changes), GB300, speed, 8, 2), "storage") == [appliances]


def test_room_air_limits_a_cabinet():
    support = pod_support(make_study(storage={"dataset_tb": 21 * 500}), GB300, "standard", 8, 1)
    assert devices(support, "storage") == [7, 7, 7]  # ten of 2.4 kW fit under 25 kW
    assert max(rack.rated_kw for rack in support.racks) <= 25


def test_the_network_caps_the_speed_of_a_store_that_was_bought_for_its_size():
    support = pod_support(make_study(storage={"dataset_tb": 100 * 500}), GB300, "standard", 8, 1)
    assert support.write_gb_per_s == 96 * 50  # the nodes' uplinks, not 100 x 88


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"equipment": {"appliances": {"ai400x3": {"max_kw": 30}}}}, "room air takes 25 kW"),
        ({"storage": {"dataset_tb": 1e8}}, "do not fit"),
        ({"storage": {"read_gb_per_s_per_gpu": 30}}, "front-end links carry 14,400 GB/s"),
    ],
)
def test_what_cannot_be_built_says_why(changes, words):
    with pytest.raises(Unbuildable, match=words):
        pod_support(make_study(**changes), GB300, "standard", 8, 2)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"storage": {"speed": "quick"}}, "storage.speed: 'quick' .* standard, fast, fastest"),
        ({"equipment": {"storage_speeds": {"standard": {"appliance": "x"}}}}, "storage_speeds.standard.appliance"),
        ({"equipment": {"frontend": {"standard": {"switch": "x"}}}}, "frontend.standard.switch"),
        ({"equipment": {"frontend": {"standard": {"trunk_medium": "dr-800"}}}}, "one speed"),
    ],
)
def test_a_wrong_name_is_bad_input(changes, words):
    study = make_study(**changes)
    with pytest.raises(InputError, match=words):
        pod_support(study, GB300, storage_speeds(study)[0], 8, 2)


def test_the_table_counts_the_whole_campus():
    study = make_study(job={"parameters_billions": 70})
    table = storage_table(study, "standard", [(pod_support(study, GB300, "standard", 8, 2), 2)]).set_index("item")
    assert table.loc["capacity", ["needed", "bought"]].tolist() == [1152 + 9.8, 2000]
    assert table.loc["write throughput", ["needed", "bought"]].tolist() == [1152 * 20 / 256, 4 * 88]
    assert (table["bought"] >= table["needed"]).all()


def test_pods_of_two_sizes_share_the_data_set_by_their_racks():
    study = make_study(storage={"dataset_tb": 19 * 300})
    whole = pod_support(study, GB300, "standard", 8, 19 / 8)
    last = pod_support(study, GB300, "standard", 3, 19 / 3, whole.frontend.tiers)
    assert (devices(whole, "storage"), devices(last, "storage")) == ([5], [2])  # 2,400 and 900 TB, in 500s
    table = storage_table(study, "standard", [(whole, 2), (last, 1)]).set_index("item")
    assert table.loc["capacity", ["needed", "bought"]].tolist() == [5700, 12 * 500]


@pytest.mark.parametrize(("racks", "tiers"), [(31 * 8 + 1, 2), (32 * 8 + 1, 3)])
def test_a_last_pod_has_the_tiers_of_the_whole_pods(racks, tiers):
    study = make_study()  # four leaves to a whole pod, and 128 ports to a spine
    whole = pod_support(study, GB300, "standard", 8, racks / 8)
    last = pod_support(study, GB300, "standard", 1, racks, whole.frontend.tiers)
    assert (whole.frontend.tiers, last.frontend.tiers) == (tiers, tiers)
