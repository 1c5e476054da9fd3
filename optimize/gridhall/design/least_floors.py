"""What the floor of each plain new hall adds to its cables, whatever its place and wherever the core is."""

from dataclasses import replace

import numpy as np

from gridhall.caches import Alike, cached
from gridhall.design.fills import hall_floor
from gridhall.design.floors import FloorBook
from gridhall.design.halls import of_size
from gridhall.design.offers import ByFill, Offers, offered_kinds
from gridhall.design.option import Option


def least_floors_usd(option: Option, book: FloorBook) -> dict[Offers, ByFill]:
    """Over their shortest. It surveys the floors, and all of a design's options share that."""
    if not option.cores or not option.site.build_halls:
        return {}
    kind = offered_kinds(option)[-1][0]
    return {kind: _surveyed_usd(Alike(option, kind), kind, book)}


@cached(256)
def _surveyed_usd(asked: Alike[Option], kind: Offers, book: FloorBook) -> ByFill:
    option, found = asked.value, []
    for fill, housing in reversed(list(kind.housings.items())):
        if 0 < fill.racks < option.cluster.racks:
            floor = hall_floor(option, of_size(option, kind.hall, housing.hall_m), fill.racks, None)
            floor = replace(floor, column_links=0)  # as it is indoors
            found.append(book.bound_usd(floor, fill.pods) - fill.least_cables_usd + fill.uplinks_usd)
        else:  # a hall for the whole cluster may yet be given another size
            found.append(0)
    return np.array(found[::-1])
