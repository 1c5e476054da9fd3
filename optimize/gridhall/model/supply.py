"""Utility feeds, on-site gas, and the loss that supply must survive."""

from itertools import pairwise

from gridhall.design.supply import Counts, connection, counted_kw, failure_groups
from gridhall.engineering.rounding import ceil_div
from gridhall.model.rules import Term, total
from gridhall.model.state import CampusModel
from gridhall.study.feeds import Feed


def live_mw(campus: CampusModel, feeds: list[Feed], time: int, counts: Counts = lambda _: True) -> Term:
    """Of the connected steps that count."""
    return total(
        _mw(campus, feed, time, [min(kw, campus.most_kw) for kw in counted_kw(feed, counts)]) for feed in feeds
    )


def contracted_mw(campus: CampusModel, feed: Feed, time: int) -> Term:
    return _mw(campus, feed, time, [0, *(step.contracted_kw for step in campus.feed_steps[feed.name])])


def _mw(campus: CampusModel, feed: Feed, time: int, by_steps_kw: list[float]) -> Term:
    number, rungs = campus.option.feeds.index(feed), enumerate(pairwise(by_steps_kw))
    return total(
        (kw - below) / 1000 * campus.block.connected[number, rung, time] for rung, (below, kw) in rungs if kw > below
    )


def add_feeds(campus: CampusModel) -> None:
    feeds, block, pinned = campus.option.feeds, campus.block, campus.option.site_data.pinned_feeds
    keys = [(number, rung) for number, feed in enumerate(feeds) for rung in range(len(feed.steps))]
    connected = campus.growing("connected", 1, keys)
    for number, rung in keys:
        step, price = campus.feed_steps[feeds[number].name][rung], connection(feeds[number], feeds[number].steps[rung])
        for time, period in enumerate(campus.periods):
            below = connected[number, rung - 1, time] if rung else block.opened[time]
            campus.require("feed-steps", connected[number, rung, time] <= below)
            if period.start < step.ready:
                campus.require("interconnection", connected[number, rung, time] <= 0)
            elif rung == 0 and feeds[number].name in pinned:  # at once, or it would wait for the last period to start
                campus.require("pins", connected[number, rung, time] >= block.opened[time])
            campus.own("connections", time, price, connected[number, rung, time])
    for name in pinned:
        bought = (connected[number, 0, campus.last] for number, feed in enumerate(feeds) if feed.name == name)
        campus.require("pins", total(bought) >= block.chosen)


def add_gas(campus: CampusModel) -> None:
    if not campus.option.most_gas_steps:
        return
    plant, most_mw = campus.option.plants["gas"], campus.most_kw / 1000
    most_steps = min(campus.option.most_gas_steps, ceil_div(most_mw * 1000, plant.step_kw))
    steps, built = campus.growing("gas_steps", most_steps), campus.growing("gas_built", 1)
    in_use, carried_mw = campus.by_period("gas_in_use", whole=True, most=1), campus.by_period("gas_mw")
    for time in campus.times:
        campus.require("gas", built[time] <= campus.block.opened[time])
        campus.require("gas", steps[time] <= most_steps * built[time])
        campus.require("gas", carried_mw[time] <= plant.step_kw / 1000 * steps[time])
        campus.require("gas", carried_mw[time] <= most_mw * in_use[time])
        campus.own("gas plant", time, plant.step, steps[time])
        campus.own("gas plant", time, plant.spare, built[time])


def add_supply(campus: CampusModel) -> None:
    """Batteries never count as supply."""
    option = campus.option
    for time in campus.times:
        peak_mw = campus.peak_kw(time) / 1000
        gas_mw = campus.block.gas_mw[time] if option.most_gas_steps else 0
        if option.most_gas_steps:
            campus.require("gas", gas_mw <= peak_mw)
        for lost in failure_groups(option.feeds, option.survive):
            left = [feed for feed in option.feeds if feed not in lost]
            campus.limit("supply", time, peak_mw, live_mw(campus, left, time) + gas_mw)
