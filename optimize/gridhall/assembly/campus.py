"""Puts the tables of a plan together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from gridhall.assembly.cables import cable_orders, cable_table
from gridhall.assembly.facility import other_tables
from gridhall.assembly.figures import campus_figures
from gridhall.assembly.held_back import RENT_IS_CHEAPER
from gridhall.assembly.land import duct_table
from gridhall.assembly.money import build_or_rent, cashflow_table, monthly_terms_usd, present_terms_usd, with_cost
from gridhall.assembly.places import floor_table, hall_table
from gridhall.assembly.programme import kept_order_notes, late_order_warnings, programme_table
from gridhall.assembly.purchases import (
    Order,
    bom_table,
    cable_charges,
    cash_of,
    orders,
    rack_orders,
    supply_table,
    usd_by,
)
from gridhall.assembly.racks import RackList
from gridhall.assembly.renewal import renewal_table
from gridhall.assembly.running import Running, runnings
from gridhall.assembly.schedule import energy_table, rollout_table, schedule_table
from gridhall.assembly.site import BuiltSite
from gridhall.assembly.trays import crowding_notes, tray_table
from gridhall.assembly.works import landlords_works, own_works
from gridhall.caches import Alike, cached
from gridhall.engineering.power.tables import GroupSpec
from gridhall.model.decisions import Decisions
from gridhall.plan.columns import COLUMNS
from gridhall.plan.result import Plan, Summary
from gridhall.plan.tables import as_written
from gridhall.study.months import month_text


class Indoors(NamedTuple):
    """What one cluster has in its halls."""

    tables: dict[str, pd.DataFrame]
    groups: list[GroupSpec]
    cabled: list[Order]  # as the cables are bought
    charged: list[Order]  # and as the cost counts them


def campus_plan(decisions: Decisions, about: Summary, bound_usd: float) -> Plan:
    """One campus in one scenario, as yet unchecked. `about` has the keys of plan.json that tell of the search."""
    option, site, periods = decisions.option, BuiltSite(decisions), list(runnings(decisions))
    names: set[str] = set()
    each = [_indoors(cluster, names) for cluster in site.clusters]
    tables = _joined([own.tables for own in each]) | {"supply": supply_table(decisions)}
    if option.site.is_colo:
        works = landlords_works(site, tables["racks"])
    else:
        works = own_works(site, periods, [own.groups for own in each], tables["racks"], tables["supply"])
    bought = orders(site)
    cabled, charged = [one for own in each for one in own.cabled], [one for own in each for one in own.charged]
    ahead_usd = [max(0, round(usd_by(charged, one.start) - usd_by(cabled, one.start), 4)) for one in option.periods]
    cash, monthly = cash_of(option, bought + cabled), monthly_terms_usd(periods, bought + charged)
    pv_terms_usd, rollout = present_terms_usd(option.study, monthly), rollout_table(periods)
    owning = build_or_rent(option, periods, pv_terms_usd)
    tables |= {
        **works.tables,
        "racks": tables["racks"].assign(fed_by=works.fed_by, ordered=rack_orders(tables["racks"], cash)),
        "schedule": schedule_table(periods, rollout).assign(cabling_ahead_usd=ahead_usd),
        "bom": bom_table(option, bought + cabled, cash),
        "cashflow": cashflow_table(decisions, monthly, cash),
        "programme": programme_table(site, cash),
        "energy": energy_table(periods),
        "build_or_rent": owning.table(),
        **_joined([other_tables(*pair, owning.owning_usd) for pair in zip(site.clusters, _racks(each), strict=True)]),
        **({"rollout": rollout} if decisions.clusters else {}),
    }
    tables |= {name: tables[name][list(columns)] for name, columns in COLUMNS.items()}
    campus = campus_figures(periods, [own.tables["cables"] for own in each], owning, works.stranded_mw)
    plan = with_cost(Plan(about, option.study, as_written(tables)), pv_terms_usd, bound_usd).amended(
        capex_usd=float((tables["bom"].cost_usd + tables["bom"].sales_tax_usd).sum()),
        campuses=(campus.model_copy(update=works.figures),),
        notes=(
            *_notes(rollout, periods),
            *kept_order_notes(cash),
            *crowding_notes(option.study.catalog, tables["trays"]),
        ),
        warnings=(*about.warnings, *late_order_warnings(option.study, tables["programme"])),
    )
    return replace(plan, tables={**plan.tables, **as_written({"renewal": renewal_table(plan)})})


def _indoors(cluster: BuiltSite, rack_names: set[str]) -> Indoors:
    """`rack_names` are those that other clusters have taken, and gains this one's."""
    decisions, option = cluster.decisions, cluster.decisions.option
    layouts = tuple((fill, *own) for fill, own in decisions.layouts.items())
    key = (decisions.buildings, layouts, decisions.growth, option.site.name, option.study.name_prefix, cluster.name)
    tables, groups, cabled = _drawn_up(Alike(cluster, key), frozenset(rack_names))
    rack_names.update(tables["racks"]["rack"])
    return Indoors(tables, groups, cabled, cable_charges(cluster, usd_by(cabled, option.study.end_month)))


@cached(4)
def _drawn_up(
    asked: Alike[BuiltSite], rack_names: frozenset[str]
) -> tuple[dict[str, pd.DataFrame], list[GroupSpec], list[Order]]:
    """Scenarios and the runs of a batch often differ in prices alone."""
    cluster = asked.value
    decisions, halls, catalog = cluster.decisions, cluster.halls, cluster.decisions.option.study.catalog
    rack_list = RackList(decisions)
    for hall in halls:
        rack_list.add_hall(hall)
    rack_list.add_core_room(cluster.opened)
    rack_list.add_installed(cluster.opened, set(rack_names))
    racks = rack_list.table().assign(cluster=cluster.name)
    tables = {
        "halls": hall_table(decisions, halls, racks, cluster.opened).assign(cluster=cluster.name),
        "racks": racks,
        "cables": cable_table(decisions, halls, racks, rack_list.homes),
        "floor": floor_table(decisions, halls),
    }
    tables["trays"] = tray_table(catalog, tables | {"land": duct_table(cluster)})
    cabled = [replace(one, cluster=cluster.name) for one in cable_orders(catalog, tables["cables"], racks)]
    return tables, rack_list.groups, cabled


def _racks(each: Sequence[Indoors]) -> list[pd.DataFrame]:
    return [own.tables["racks"] for own in each]


def _joined(each: Sequence[dict[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    return (
        {name: pd.concat([own[name] for own in each], ignore_index=True) for name in each[0]} if each[1:] else each[0]
    )


def _notes(rollout: pd.DataFrame, periods: Sequence[Running]) -> tuple[str, ...]:
    by_choice = rollout[rollout.held_back_by == RENT_IS_CHEAPER].groupby("start").rented_gpus.sum()
    if by_choice.empty:
        return ()
    months = sum(one.period.months for one in periods if month_text(one.period.start) in by_choice)
    return (
        f"For {months} months from {by_choice.index[0]} the plan rents up to "
        f"{by_choice.max():,.0f} GPUs although its own racks could be live: at the study's rent, that is cheaper.",
    )
