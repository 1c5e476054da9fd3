"""The shares of demand that sites are offered."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, combinations, islice, pairwise, permutations
from operator import sub

from gridhall.design.cluster import rack_worth
from gridhall.design.equipment import Equipment
from gridhall.engineering.fabric.sizing import pod_fabric
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.study.campus_studies import Share, regional_demand
from gridhall.study.schema import Study

USUAL_SIZE_STEPS = 8
FEW_SLICES = 64
MOST_HANDOVERS = 6
MOST_DEMAND_CUTS = 4
MOST_COMBINED_REGIONS = 5


@dataclass(frozen=True)
class RackScale:
    """Between reference GPUs and whole racks of the study's smallest rack."""

    rack: str
    rack_gpus: float

    def racks(self, gpus: float) -> int:
        return ceil_div(gpus, self.rack_gpus)

    def gpus(self, racks: int) -> int:
        return math.floor(racks * self.rack_gpus + 1e-6)


def rack_scale(study: Study) -> RackScale:
    rack = min(study.choices.racks, key=lambda name: rack_worth(study, name))
    return RackScale(rack, max(1.0, rack_worth(study, rack)))


def size_step_gpus(study: Study) -> int:
    """Left to itself, one rack where that makes few slices, and else whole plain pods, which waste least."""
    scale, campuses = rack_scale(study), study.campuses
    if campuses.step_gpus:
        return scale.gpus(scale.racks(campuses.step_gpus))
    total_gpus, pod_racks = study.demand[-1].total_gpus, _pod_racks(study)
    if (racks := scale.racks(total_gpus)) <= FEW_SLICES and len(
        set(_slices(study, map(scale.gpus, range(racks))))
    ) <= FEW_SLICES:
        return scale.gpus(1)
    racks = scale.racks(total_gpus / max(USUAL_SIZE_STEPS, campuses.most))
    return scale.gpus(round(racks / pod_racks) * pod_racks or racks)


def podded_shares(study: Study, split: Sequence[Share]) -> Iterator[Share]:
    """For each two campuses of a split, both shares after one has handed its part-filled pod to the other."""
    scale, pod_racks = rack_scale(study), _pod_racks(study)
    for giver, taker in islice(permutations(split, 2), MOST_HANDOVERS):
        if kept_gpus := scale.gpus(scale.racks(giver[-1]) // pod_racks * pod_racks):
            yield from handed_over(giver, kept_gpus, [taker])


def handed_over(giver: Share, kept_gpus: int, takers: Sequence[Share]) -> Iterator[Share]:
    """A share cut off at a size, and each other share with what was cut. With no other, that is a new campus's."""
    yield tuple(min(gpus, kept_gpus) for gpus in giver)
    for taker in takers or [(0,) * len(giver)]:
        yield tuple(own + max(0, gpus - kept_gpus) for own, gpus in zip(taker, giver, strict=True))


def every_share(study: Study, least: Sequence[float], most: Share, up_to: int) -> list[Share] | None:
    """All shares of whole racks between two limits, with those that take what whole racks leave of a step.

    None where they are more than `up_to`, or where racks differ in what they count for.
    """
    scale, total_gpus = rack_scale(study), study.demand[-1].total_gpus
    worths = {rack_worth(study, rack) for rack in study.choices.racks}
    if study.campuses.most > 1 and (worths != {scale.rack_gpus} or (scale.rack_gpus % 1 and study.campuses.most > 2)):
        return None
    whole = [scale.gpus(racks) for racks in range(scale.racks(total_gpus) + 1)]
    lows = list(accumulate(least, max))
    lows[-1] = max(lows[-1], study.campuses.least_gpus)
    shares: list[Share] = [(study.campuses.most_gpus(total_gpus),)]  # ends in a ceiling for the last step
    for step, low, high in zip(study.demand[::-1], lows[::-1], most[::-1], strict=True):
        values = {gpus for each in whole for gpus in (each, step.total_gpus - each)}
        allowed = sorted(gpus for gpus in values if max(0, low) <= gpus <= high)
        longer = ((gpus, *share) for share in shares for gpus in allowed if gpus <= share[0])
        if len(shares := list(islice(longer, up_to + 1))) > up_to:
            return None
    return [share[:-1] for share in shares]


def offered_shares(study: Study) -> list[Share]:
    """Slices of the demand curve between cuts, fixed parts of every step, and the demand of sets of regions."""
    scale, total_gpus, most = rack_scale(study), study.demand[-1].total_gpus, study.campuses.most
    step_gpus, two_tier_gpus = size_step_gpus(study), _two_tier_gpus(study)
    earlier = sorted({scale.gpus(scale.racks(step.total_gpus)) for step in study.demand[:-1]})
    cuts = [
        *map(scale.gpus, range(0, scale.racks(total_gpus), scale.racks(step_gpus))),
        *earlier[:: max(1, ceil_div(len(earlier), MOST_DEMAND_CUTS))],
    ]
    shares = list(_slices(study, cuts))
    parts = [part / USUAL_SIZE_STEPS for part in range(1, USUAL_SIZE_STEPS)] if most == 2 else []
    for cuts_at in [
        *((part,) for part in parts),
        *([at / count for at in range(1, count)] for count in range(2, most + 1)),
    ]:
        shares += _proportional(study, cuts_at)
    # A campus just small enough for two tiers needs no core, which can outweigh the price of a link.
    for count in range(1, most) if 0 < two_tier_gpus < total_gpus else ():
        rest_gpus = scale.gpus(scale.racks(total_gpus) - count * scale.racks(two_tier_gpus))
        if rest_gpus > 0:
            shares += _between(study, [*range(0, count * two_tier_gpus + 1, two_tier_gpus), total_gpus])
            shares += _between(study, [0, *range(rest_gpus, total_gpus, two_tier_gpus), total_gpus])
    regions = list(regional_demand(study).values())
    for count in range(1, len(regions) + 1) if len(regions) <= MOST_COMBINED_REGIONS and most > 1 else ():
        shares += [tuple(map(sum, zip(*some, strict=True))) for some in combinations(regions, count)]
    sizes = range(study.campuses.least_gpus, study.campuses.most_gpus(total_gpus) + 1)
    return [share for share in dict.fromkeys(shares) if share[-1] in sizes]


def _proportional(study: Study, cuts: Sequence[float]) -> list[Share]:
    """The shares between these parts of the demand. Each step's new racks are dealt out whole, so none falls."""
    scale, totals = rack_scale(study), [step.total_gpus for step in study.demand]
    added = [(later - earlier) / scale.rack_gpus for earlier, later in pairwise([0, *totals])]
    below = [[scale.gpus(racks) for racks in accumulate(int(cut * new + 1e-9) for new in added)] for cut in (0, *cuts)]
    shares = [tuple(map(sub, high, low)) for low, high in pairwise([*below, totals])]
    return [share for share in shares if list(share) == sorted(share)]


def _slice(study: Study, low_gpus: int, high_gpus: int) -> Share:
    """The GPUs between two cuts. The campus with the lowest slice serves first, and the others join as demand grows."""
    return tuple(max(0, min(step.total_gpus, high_gpus) - low_gpus) for step in study.demand)


def _between(study: Study, cuts: list[int]) -> list[Share]:
    return [_slice(study, low, high) for low, high in pairwise(cuts)]


def _slices(study: Study, cuts: Iterable[int]) -> Iterator[Share]:
    total_gpus = study.demand[-1].total_gpus
    for low, high in combinations(sorted({cut for cut in cuts if cut < total_gpus} | {total_gpus}), 2):
        if 1 + (low > 0) + (high < total_gpus) <= study.campuses.most:
            yield _slice(study, low, high)


def _pod_racks(study: Study) -> int:
    """Of the smallest rack's plain pod."""
    catalog, sizes = study.catalog, []
    for switch in study.choices.switches:
        with suppress(Unbuildable):
            sizes.append(
                pod_fabric(catalog.racks[rack_scale(study).rack], catalog.switches[switch], study.fabric.planes).racks
            )
    return min(sizes, default=1)


def _two_tier_gpus(study: Study) -> int:
    scale, equipment = rack_scale(study), Equipment(study.requirements())

    def needs_three(racks: int) -> bool:
        for switch in study.choices.switches:
            with suppress(Unbuildable):
                if any(shape.tiers == 2 for shape in equipment.shapes(scale.rack, switch, racks)):
                    return False
        return True

    return scale.gpus(bisect_left(range(1, scale.racks(study.demand[-1].total_gpus) + 1), True, key=needs_three))
