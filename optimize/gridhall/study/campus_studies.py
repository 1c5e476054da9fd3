"""Each campus of a split as an ordinary study, with its share of the demand."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from gridhall.study.campuses import Campuses
from gridhall.study.lineups import added_gpus
from gridhall.study.schema import Study

Share = tuple[int, ...]  # a campus's part of each demand step, in reference GPUs


def may_split(study: Study) -> bool:
    return study.campuses.most > 1 or bool(study.regions)


def regional_demand(study: Study) -> dict[str, Share]:
    """Each step's new GPUs are dealt out whole, so no region's demand falls and each step adds up."""
    edges = [0, *accumulate(region.share for region in study.regions)]
    added = added_gpus(study)
    return {
        region.name: tuple(accumulate(round(high / edges[-1] * new) - round(low / edges[-1] * new) for new in added))
        for region, (low, high) in zip(study.regions, pairwise(edges), strict=True)
    }


def campus_study(study: Study, site: str, share: Sequence[int]) -> Study:
    """The ordinary study of one campus: its site, its part of the demand, and its own pins."""
    number = [each.name for each in study.sites].index(site)
    # A campus that joins later keeps a first step of no GPUs, which keeps the months of operation.
    steps = [
        step.model_copy(update={"total_gpus": gpus})
        for step, gpus, before in zip(study.demand, share, (None, *share), strict=False)
        if gpus != before
    ]
    changes = {
        "demand": tuple(steps),
        "sites": (study.sites[number],),
        "incomplete": (),
        "pins": tuple(pin for pin in study.pins if pin.site == site),
        "forbids": tuple(forbid for forbid in study.forbids if forbid.site == site),
        "campuses": Campuses(),
        "regions": (),
        "name_prefix": f"C{number + 1}-",
    }
    return study.model_copy(update=changes)
