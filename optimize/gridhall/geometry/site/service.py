"""Roads inside a plot, for a block that does not fill it: to its dock, and to walls that no hose would reach."""

from gridhall.geometry.site.block import Block, Envelope, Side
from gridhall.geometry.site.machines import Box

LONGEST_APRON_M = 25  # a block that ends farther from its ring gets a road across the plot


def service_roads(block: Block, plot: Envelope, road_m: float, hose_m: float) -> list[Box]:
    """In the plot's frame. They do not overlap, and each that is longer than an apron joins a road at both ends."""
    verge_m = block.rules.verge_m
    end_m = block.length_m + verge_m
    is_crossed = plot.length_m - end_m > max(LONGEST_APRON_M, road_m)
    roads: list[Box] = []
    if is_crossed:
        roads.append((end_m, -plot.below_m, end_m + road_m, plot.above_m))
    elif block.hall_m:
        half_m = min(road_m / 2, plot.above_m, plot.below_m)
        roads.append((end_m, -half_m, plot.length_m, half_m))
    open_m = end_m if is_crossed else plot.length_m
    for side, ring_m, used_m in zip(block.sides, plot[1:], block.envelope[1:], strict=True):
        if _farthest_m(block, side, ring_m, open_m) > hose_m:
            inner_m = max(used_m + verge_m, road_m / 2)
            outer_m = inner_m + road_m if ring_m - inner_m > 2 * road_m else ring_m
            low_m, high_m = sorted((side.sign * inner_m, side.sign * outer_m))
            roads += [(0, low_m, open_m, high_m)] * (inner_m < ring_m)
    return roads


def _farthest_m(block: Block, side: Side, ring_m: float, open_m: float) -> float:
    """From a long wall to the road beside it, or to the nearer of those at 0 and `open_m`."""
    first_m, last_m = side.first_m, side.first_m + len(side.bays) * block.bay_m
    walls = (0, first_m, side.gallery_m), (first_m, last_m, side.rooms_m), (last_m, block.length_m, side.gallery_m)
    verge_m, found = block.rules.verge_m, []
    for from_m, to_m, out_m in walls:
        middle_m = min(max(open_m / 2, from_m + verge_m), to_m + verge_m)
        found.append(min(middle_m, open_m - middle_m, ring_m - out_m))
    return max(found)
