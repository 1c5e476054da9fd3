import random

import pytest

from gridhall.analysis.fabrics import compare_fabrics, fabric
from gridhall.analysis.sized_fabric import Unfit
from gridhall.equipment.catalog import load_catalog
from gridhall.errors import InputError

CATALOG = load_catalog()


@pytest.mark.parametrize(
    ("rack", "switch", "gpus", "counts", "links"),
    [
        ("dgx-h100-x4", "qm9700", 768, (24, 16, 0), [768, 768]),
        ("dgx-h100-x4", "qm9700", 16_384, (512, 512, 256), [16_384] * 3),
        ("dgx-b300-x4", "q3400", 2304, (32, 18, 0), [2304, 2304]),
    ],
)
def test_nvidias_tables_are_wired_and_pass(rack, switch, gpus, counts, links):
    sized = fabric(rack, switch, gpus)
    assert (sized.leaves, sized.spines, sized.cores) == counts
    assert [cables.links for cables in sized.cables] == links
    assert (sized.check.passed, sized.oversubscription, sized.worst_cut) == (True, 1, 1)


def test_cost_worked_by_hand():
    """12 switches, and optical cables of 10 m to nodes and 30 m to spines."""
    assert fabric("dgx-h100-x4", "qm9700", 256).cost_usd == 12 * 38_000 + 256 * (650 + 140) + 256 * (650 + 420)


def test_oversubscription_shows_in_the_flow():
    sized = fabric("dgx-h100-x4", "qm9700", 2048, oversubscription=2)
    # Pods of 40 racks have 4 leaves to a rail, each with 40 links down and 20 up, and the last 24 racks have 3.
    assert (sized.leaves, sized.spines, sized.oversubscription) == (8 * (4 + 3), 20, 2)
    assert sized.worst_cut == pytest.approx(1024 / (28 * 20))  # half of the rails


@pytest.mark.parametrize("topology", ["leaf-spine", "dragonfly"])
@pytest.mark.parametrize("seed", range(25))
def test_whatever_is_sized_passes_its_judgement(topology, seed):
    chance = random.Random(seed)
    rack, switch = chance.choice(sorted(CATALOG.racks)), chance.choice(sorted(CATALOG.switches))
    gpus, planes, ratio = (
        round(10 ** chance.uniform(1, 3.8)),
        chance.choice([1, 1, 2]),
        chance.choice([1, 1.5, 2, 3, 7]),
    )
    sized = fabric(rack, switch, gpus, planes=planes, oversubscription=ratio, topology=topology)
    assert sized.check.faults == ()
    assert sized.leaves + sized.spines + sized.cores == sized.switches
    assert sized.gpus >= gpus


def test_the_comparison_takes_the_cheapest_switch_of_the_other_protocol():
    asked = fabric("gb300-nvl72", "q3400", 2304)
    infiniband, roce, dragonfly = compare_fabrics(asked, 1.0)
    assert infiniband is asked
    ethernet = ("sn5600", "tomahawk5", "tomahawk6")
    assert roce.cost_usd == min(fabric("gb300-nvl72", switch, 2304).cost_usd for switch in ethernet)
    assert (dragonfly.title, dragonfly.switch, dragonfly.spines) == ("InfiniBand dragonfly", "q3400", 0)


def test_the_comparison_says_what_does_not_fit():
    tiny = {name: {"ports": 16} for name in ("sn5600", "tomahawk5", "tomahawk6")}
    catalog = load_catalog({"switches": tiny})
    roce = compare_fabrics(fabric("gb300-nvl72", "q3400", 2304, catalog=catalog), 1.0, catalog)[1]
    assert isinstance(roce, Unfit)
    assert "With sn5600: three tiers of 16-port switches" in roce.reason


def test_all_bad_input_is_reported_at_once():
    with pytest.raises(InputError) as error:
        fabric("gb300", "q340", 0, planes=9, oversubscription=float("nan"), topology="torus")
    keys = [fault.split(":")[0] for fault in error.value.faults]
    assert keys == ["rack", "switch", "topology", "planes", "gpus", "oversubscription"]
    assert "did you mean q3400?" in error.value.faults[1]


@pytest.mark.parametrize(
    ("gpus", "planes", "words"),
    [(72, 3, "does not split into 3"), (10**12, 1, "limit of 10,000,000"), (10**6, 8, "limit is 4,000,000")],
)
def test_limits(gpus, planes, words):
    with pytest.raises(InputError, match=words):
        fabric("gb300-nvl72", "tomahawk6", gpus, planes=planes)
