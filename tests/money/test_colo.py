"""In a colo the tenant buys IT and energy, pays the lease, and is held to what the hall offers."""

import pytest
from shapely import box

import gridhall
from gridhall.checks.verdict import check_plan
from gridhall.runner.export import FORMATS
from tests.support.deals import COLO, checked, colo_site, worth
from tests.support.edits import rows
from tests.support.plans import good_plan
from tests.support.searches import planned
from tests.support.studies import make_hall, make_site, small_study


@pytest.fixture(scope="module")
def plan():
    return checked(small_study(2, sites=[colo_site()]))


def test_the_lease_is_on_live_it_and_stands_for_plant_land_and_staff(plan):
    terms_usd = plan.summary.pv_terms_usd
    assert terms_usd["lease"] == pytest.approx(worth(150 * 1000 * plan.campus.it_mw))
    assert set(plan.tables["bom"].query("cost_usd > 0").asset) == {"compute", "network", "cabling", "storage"}
    landlords = ("power", "cooling", "building", "land", "staff", "security", "monitoring", "water")
    assert [terms_usd[name] for name in landlords] == [0] * 8
    assert terms_usd["energy"] == pytest.approx(worth(plan.tables["schedule"].mean_mw.iloc[0] * 730 * 50))


@pytest.mark.parametrize(
    ("hall", "rule"),
    [({"max_it_mw": 0.2}, "hall-power"), ({"max_rack_kw": 100}, "rack-density"), ({"cooling": "air"}, "hall-service")],
)
def test_the_tenant_is_held_to_the_hall(hall, rule):
    summary = planned(small_study(2, sites=[colo_site(hall=hall)])).summary
    assert (summary.status, summary.ruled_out[0].faults[0].rule) == ("infeasible", rule)


@pytest.mark.parametrize(("lease_usd", "winner"), [(150, "Colo"), (3000, "Field")])
def test_the_lease_decides_between_a_colo_and_a_field(lease_usd, winner):
    sites = [colo_site("Colo", {"lease_usd_per_kw_month": lease_usd}), make_site("Field", 2)]
    assert checked(small_study(2, sites=sites)).campus.site == winner


def test_a_colo_may_claim_no_plant(plan):
    spoilt = rows("plant", lambda _: good_plan().tables["plant"].assign(hall=""))(plan)
    assert "hall-service" in {fault.rule for fault in check_plan(spoilt).faults}


@pytest.mark.slow
def test_it_is_written_read_and_exported(plan, tmp_path):
    gridhall.write(plan, tmp_path / "plan")
    assert gridhall.check(tmp_path / "plan", drawing=tmp_path / "plan/drawings/Birch.dxf").faults == ()
    for name in FORMATS:
        assert gridhall.export(tmp_path / "plan", name, tmp_path / name), name


def test_its_land_shows_exclusions_and_a_hall_that_only_has_installed_racks():
    installed = [{"name": "old", "x_m": 1, "y_m": 1, "rated_kw": 5}]
    halls = [make_hall("DH1", 14, 8, **COLO), make_hall("DH2", 5, 5, x_m=30, installed=installed, **COLO)]
    land = checked(small_study(2, sites=[colo_site(halls=halls, exclusions=box(40, 40, 50, 50))])).tables["land"]
    assert list(zip(land.use, land.name, land.area_m2, strict=True))[1:] == [
        ("exclusion", "", 100),
        ("hall", "DH1", 14 * 8),
        ("hall", "DH2", 25),
    ]
