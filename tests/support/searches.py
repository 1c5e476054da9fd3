"""Searches and plans through one runner's memory, which spares the tests the same designs and floors."""

import math

from gridhall.api.plans import Plan
from gridhall.design.buildings import make_buildings
from gridhall.design.floors import FloorBook
from gridhall.runner.runner import Runner
from gridhall.search.memory import Memory
from gridhall.search.phasing.search import phasings
from gridhall.search.watch import Watch

MEMORY = Memory()


def searched(study, method="staged", gap=1e-5, watch=None, **settings):
    return Runner(gap, method, watch or Watch(), MEMORY).search(study, **settings)


def plan_from(search):
    return Plan.of(Runner().plan_of(search))


def planned(study, method="staged", gap=1e-5, watch=None):
    return plan_from(searched(study, method, gap, watch))


def phased_usd(option):
    """The last bound that phasing gives."""
    book = FloorBook()
    each = phasings(option, make_buildings(option, book, "none"), book, Watch(), {}, lambda: math.inf)
    return max((one.bound_usd for one in each), default=0)
