"""The wings of a listed hall's annex, and their plots, by hand arithmetic."""

from dataclasses import replace

import pytest
import shapely
from shapely import box

from gridhall.equipment.catalog import load_catalog
from gridhall.geometry.site.annex import AnnexBrief, annex_plots, bays_held, dealt, wings
from gridhall.geometry.site.block import Bay, Block, Contents, Envelope
from gridhall.geometry.site.land import site_tiles
from gridhall.geometry.site.machines import Machine
from gridhall.geometry.site.plots import Ground, Plot
from tests.support.searches import planned
from tests.support.studies import make_hall, make_site, make_study

RULES = load_catalog(None).block_rules["standard"].model_copy(update={"corridor_m": 2, "verge_m": 2})
FAN = Machine("air-handler", 4, 1, 3, 1)
# 8 m wide, with 5 m of room and 14 m of yard.
BAY = Bay((Machine("switchboard", 6, 1, 2, 2),), (Machine("generator", 3, 10, 3, 2),))
TILES = replace(
    max(site_tiles(make_site(parcel=box(0, 0, 400, 390))), key=lambda one: len(one.free)),
    angle_rad=0,
    corner_m=(0, 0),
)
HALL = box(180, 180, 220, 200)


def annex(bays, **rules):
    return Block(RULES.model_copy(update=rules), Contents((BAY,) * bays, ((FAN, 6),), ()), None, True)


def plot(length_m, y_m=215):
    """North of the hall, from its west end."""
    return Plot(TILES, *TILES.own_points((180, y_m)).round().astype(int).tolist(), Envelope(length_m, 35, 5))


def plots_for(length_m, reach_m):
    ground = Ground(TILES, 10)
    ground.take(ground.around(HALL))
    brief = AnnexBrief(HALL, reach_m, Envelope(length_m, 25, 5), least_m=20, lost_m=10, generators_m=10)
    return brief, annex_plots(ground, [brief], lambda: (0, 0))[0]


def test_cooling_is_dealt_in_proportion_to_bays():
    each = dealt(annex(9).contents, [6, 3])
    assert [(len(one.bays), one.gallery) for one in each] == [(6, ((FAN, 4),)), (3, ((FAN, 2),))]


def test_an_annex_takes_the_fewest_plots_and_shares_by_their_length():
    plots = [plot(70), plot(40, 265)]
    assert [bays_held(annex(1), one) for one in plots] == [(70 - 4) // 8, (40 - 4) // 8]
    counts = {bays: [len(wing.contents.bays) for wing in wings(annex(bays), plots, None)] for bays in (8, 9, 12, 13)}
    assert counts == {8: [8], 9: [6, 3], 12: [8, 4], 13: []}


@pytest.mark.parametrize(("max_feeder_m", "stands"), [(31.1, True), (30.9, False)])
def test_a_wing_stands_only_with_its_generators_in_reach(max_feeder_m, stands):
    """15 m to the plot and 5 to its axis; then 2 m each of fans, corridor and clearance, and 5 m of room."""
    assert bool(wings(annex(4, max_feeder_m=max_feeder_m), [plot(40)], HALL)) == stands


def test_a_short_annex_gets_one_plot_across_the_road():
    _, (only,) = plots_for(40, 80)
    assert only.envelope.length_m == 40
    assert 10 <= only.outline.distance(HALL) <= 20


def test_an_annex_that_would_end_out_of_reach_goes_round_the_hall():
    """One plot of 200 m beside a wall of 40 m would end over 80 m from it."""
    brief, plots = plots_for(200, 60)
    assert len(plots) > 1
    assert brief.short_m(plots) == 0
    for one in plots:
        ends = one.site_points([(0, 10), (one.envelope.length_m, 10)])
        assert shapely.distance(shapely.points(ends), HALL).max() <= 60 + 1e-6


@pytest.mark.slow
def test_a_shorter_reach_parts_an_annex_and_then_refuses_it():
    def solved(max_feeder_m):
        site = make_site(land_ha=20, halls=[make_hall("East", 36, 20)], build_halls=False)
        rules = {"block_rules": {"standard": {"max_feeder_m": max_feeder_m}}}
        return planned(make_study(72 * 64, rules, sites=[site]))

    for max_feeder_m, count in ((80, 1), (50, 2)):
        plan = solved(max_feeder_m)
        assert plan.summary.check.passed
        assert len(plan.tables["land"].query("use == 'building' and name == 'East annex'")) == count
    faults = {fault.rule: fault.message for fault in solved(40).summary.ruled_out[0].faults}
    assert "power blocks were found within 40 m of it (max_feeder_m)" in faults["frontage"]
