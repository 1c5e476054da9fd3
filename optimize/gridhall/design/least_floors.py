"""What the floor of each plain new hall adds to its cables, whatever its place and wherever the core is."""

from dataclasses import replace

import numpy as np

from gridhall.caches import Alike, cached
from gridhall.design.fills import hall_floor
from gridhall.design.floors import FloorBook
from gridhall.design.halls import of_size
from gridhall.design.offers import ByFill, Offers, offered_kinds
from gridhall.design.option import Option
from gridhall.geometry.floor.prices import Floor


def least_floors_usd(option: Option, book: FloorBook) -> dict[Offers, ByFill]:
    """Over their shortest. It surveys the floors, and all of a design's options share that."""
    if not option.cores or not option.site.build_halls:
        return {}
    kind = offered_kinds(option)[-1][0]
    each = [book.bound_usd(*one) - usd if one else 0 for one, usd in _floors(Alike(option, option.study.fabric), kind)]
    return {kind: np.array(each[::-1])}


@cached(1024)
def _floors(asked: Alike[Option], kind: Offers) -> list[tuple[tuple[Floor, int] | None, float]]:
    """The fullest first: each with its pods, and the price of its shortest cables."""
    option, found = asked.value, list[tuple[tuple[Floor, int] | None, float]]()
    for fill, housing in reversed(list(kind.housings.items())):
        if 0 < fill.racks < option.cluster.racks:
            floor = hall_floor(option, of_size(option, kind.hall, housing.hall_m), fill.racks, None)
            found.append(((replace(floor, column_links=0), fill.pods), fill.least_cables_usd - fill.uplinks_usd))
        else:  # a hall for the whole cluster may yet be given another size
            found.append((None, 0))
    return found
