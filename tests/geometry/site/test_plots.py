"""Tiles, plots, routes and ducts on plain parcels, by hand arithmetic."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import affinity, box

from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.ducts import along_roads
from gridhall.geometry.site.land import site_tiles
from gridhall.geometry.site.layout import Brief, SiteLayout, in_order, lay_out
from gridhall.geometry.site.network import Network
from gridhall.geometry.site.open_land import open_area
from gridhall.geometry.site.plots import Ground, Plot
from tests.support.studies import make_site

PARCEL, PAD, YARD = box(0, 0, 300, 200), Envelope(60, 20, 20), Envelope(30, 20, 20)


def tiles_of(parcel=PARCEL, **changes):
    return site_tiles(make_site(parcel=parcel, **changes))


# With its first axis to the east.
TILES = replace(max(tiles_of(), key=lambda one: len(one.free)), angle_rad=0, corner_m=(2.5, 2.5))


def plot(x_m, y_m, envelope, turns=0):
    return Plot(TILES, *TILES.own_points((x_m, y_m)).round().astype(int).tolist(), envelope, turns)


def network(gate=(55, 0), is_given=False):
    """From the west, at y = 100 to 140: the substation, and two pads with their duct ends to the west."""
    brief = Brief((TILES,), 10, PAD, 2, (YARD,), (), (), (), gate, gate, 0, PARCEL if is_given else None)
    pads = plot(100, 100, PAD), plot(170, 100, PAD)
    return Network(SiteLayout(brief, TILES, 4, plot(60, 100, YARD), pads=pads), PARCEL, (), 0)


def test_tiles_are_the_land_inside_the_setback_and_off_exclusions():
    assert TILES.area_m2 == 270 * 170
    assert tiles_of(exclusions=box(100, 0, 120, 200))[0].area_m2 == 250 * 170
    assert tiles_of(box(0, 0, 500, 29)) == ()


def test_of_two_parts_the_larger_is_used_unless_the_other_has_the_gate():
    site = make_site(parcel=shapely.MultiPolygon([box(0, 0, 200, 200), box(220, 0, 320, 100)]))
    assert (site_tiles(site)[0].area_m2, site_tiles(site, (320, 50))[0].area_m2) == (170 * 170, 70 * 70)


@pytest.mark.parametrize("degrees", [0, 30, 117])
def test_a_lattice_turns_to_suit_a_narrow_parcel(degrees):
    """15 m of setback leave 340 by 40 m: five plots of 60 m with four roads of 10 m, and only along it."""
    choices = tiles_of(affinity.rotate(box(0, 0, 370, 70), degrees))
    pads = max((Ground(tiles, 10).lattice(PAD, None) for tiles in choices), key=len)
    assert len(pads) == 5
    assert math.remainder(pads[0].frame()[2] - degrees, 180) == pytest.approx(0, abs=1e-6)


def test_a_plot_frame_starts_on_its_axis():
    assert plot(100, 100, Envelope(60, 30, 10)).frame() == (100, 110, 0)
    assert plot(100, 100, Envelope(60, 30, 10), 2).frame(2, 5) == (158, 125, 180)


def test_the_nearest_plot_shares_a_road():
    ground = Ground(TILES, 10)
    first = ground.take(plot(100, 100, PAD))
    assert ground.nearest([PAD], (130, 119)).outline.bounds == (100, 50, 160, 90)
    assert first.outline.bounds == (100, 100, 160, 140)


def test_a_plot_grows_until_its_road_lines_up():
    ground = Ground(TILES, 10)
    pad, yard = ground.take(plot(100, 100, PAD)), ground.take(plot(55, 102.5, Envelope(30, 15, 15)))
    assert ground.squared(yard, [pad]).outline.bounds == (55, 100, 90, 140)


def test_the_largest_plot_left_is_cut_from_the_one_wanted():
    assert Ground(TILES, 10).largest(Envelope(250, 100, 100)) == (250, 170)


def test_a_feeder_keeps_to_the_middle_of_the_roads():
    net = network()
    line = net.feeder(net.plot(0))
    assert list(line.coords) == [(75, 100), (75, 95), (95, 95), (95, 120), (100, 120)]


def test_an_assumed_gate_moves_to_meet_a_straight_drive():
    """The substation's ring is 50 by 60 m round a hole of 30 by 40 m, and 90 m from the boundary."""
    net = network(gate=(30, 0))
    assert net.gate.coords[0] == pytest.approx((55, 0))
    assert net.road_shape(()).area == pytest.approx(50 * 60 - 30 * 40 + 90 * 10)


def test_a_given_gate_stays():
    assert network(gate=(30, 0), is_given=True).gate.coords[0] == (30, 0)


def test_the_works_of_a_pad_are_the_three_sides_that_it_does_not_share():
    pieces = [piece for piece in network().pieces(1) if piece.users]
    assert sum(piece.road_m2 for piece in pieces) == 70 * 60 - 60 * 40
    assert (sum(piece.plots_m2 for piece in pieces), sum(piece.fence_m for piece in pieces)) == (60 * 40, 2 * 70)


@pytest.mark.parametrize("wrapped", [lambda shape: shape, lambda shape: shapely.MultiPolygon([shape])])
def test_ducts_are_the_two_edges_of_a_corridor(wrapped):
    corridor = shapely.LineString([(5, 5), (50, 5), (50, 45)]).buffer(2, cap_style="flat", join_style="mitre")
    inner, outer = along_roads(box(40, 40, 60, 60), box(0, 0, 10, 10), wrapped(corridor))
    assert list(inner.coords) == [(10, 7), (48, 7), (48, 40)]
    assert list(outer.coords) == [(10, 3), (52, 3), (52, 40)]


def test_open_land_is_a_rectangle_where_one_fits_and_else_what_is_left():
    left, beside = np.ones((10, 10), bool), np.zeros((10, 10), bool)
    left[0], beside[0] = False, True
    chosen = np.argwhere(open_area(left, left, beside, 6))
    assert (len(chosen), sorted(np.ptp(chosen, axis=0) + 1), chosen[:, 0].min()) == (6, [2, 3], 1)
    scattered = np.eye(10, dtype=bool)
    assert (open_area(scattered, scattered, beside, 6) & scattered).sum() == 6


def test_a_pad_behind_the_first_is_farther_by_road_than_one_in_the_next_row():
    """From the first pad's east end: straight on, but round the second, 70 + 40 m; or along and across, 50 + 50 m."""
    first, second, behind, across = (plot(x_m, y_m, PAD) for x_m, y_m in ((20, 50), (90, 50), (160, 50), (140, 100)))
    order = in_order([first, second, behind, across], 2, (50, 70), centres=1)
    assert [(pad.i, pad.j) for pad in order] == [(pad.i, pad.j) for pad in (first, second, across, behind)]


def test_a_layout_says_what_it_lacks():
    brief = Brief((TILES,), 10, PAD, 1, (Envelope(280, 20, 20),), (), (), (), (0, 0), (0, 0), 0)
    assert lay_out(brief).lacks == "the substation"
