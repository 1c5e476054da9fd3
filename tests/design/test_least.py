"""What the first screen counts for a design, against what each of its halls then gets."""

import pytest

from gridhall.design.halls import new_hall
from gridhall.design.least import least_of
from gridhall.design.offers import offers
from gridhall.design.option import options
from gridhall.design.sites import SiteData
from tests.support.brute_force import clusters
from tests.support.studies import small_study


@pytest.mark.parametrize("redundancy", ["N", "N+1", "4N/3", "2N"])
def test_no_hall_has_smaller_electrical_rooms_than_the_screen_counts(redundancy):
    study = small_study(9, choices={"redundancy": [redundancy]}, hall={"length_m": None, "width_m": None})
    shares = []
    for design in clusters(study):
        option = next(iter(options(SiteData(study, study.sites[0]), design)))
        counted_m2 = least_of(design, option.cores).rooms_m2 * design.pod_racks
        for fill, housing in offers(option, new_hall(option)).housings.items():
            block = housing.block
            taken_m = min(housing.hall_m) + sum(side.gallery.depth_m for side in block.sides)
            shares.append(counted_m2 * fill.pods / (block.gross_m2 - block.length_m * taken_m))
    assert 0.25 < max(shares) <= 1
