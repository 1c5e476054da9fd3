"""One pod's share of the front-end and management networks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from gridhall.engineering.money.bill import Line, Purchase
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.equipment.compute import Rack
from gridhall.errors import InputError

Named = TypeVar("Named")


@dataclass(frozen=True)
class PodFrontend:
    ports: int  # of one switch, at the speed of the links
    tiers: int
    leaves: int
    upper_switches: int  # the pod's share of the spines and cores, which stand in the pods
    pod_links: int  # to nodes, appliances and management switches
    trunk_links: int
    management_switches: int
    management_links: int
    storage_gb_per_s: float  # the most that the links carry between nodes and appliances

    @property
    def switches(self) -> int:
        return self.leaves + self.upper_switches

    @property
    def ports_used(self) -> int:
        return self.pod_links + 2 * self.trunk_links


def named(entries: Mapping[str, Named], name: str, key: str) -> Named:
    """The entry that a study's `key` names."""
    if name not in entries:
        raise InputError(f"{key}: {name!r} is not in the catalogue; choose from {', '.join(entries)}")
    return entries[name]


def frontend_tiers(leaves: int, ports: int) -> int:
    tiers = 2
    while leaves > ports * max(2, ports // 2) ** (tiers - 2):
        tiers += 1
    return tiers


def size_frontend(
    catalog: Catalog,
    rack: Rack,
    pod_racks: int,
    pods: int,
    appliances: int,
    storage_links: int,
    gb_per_s: float,
    least_tiers: int = 2,
) -> PodFrontend:
    """A Clos network in which nodes are oversubscribed, but never below the `gb_per_s` that storage must give them."""
    rules, management = catalog.frontend[STANDARD], catalog.management[STANDARD]
    key = "equipment.frontend.standard"
    switch = named(catalog.switches, rules.switch, f"{key}.switch")
    gbps = named(catalog.media, rules.pod_medium, f"{key}.pod_medium").gbps
    if named(catalog.media, rules.trunk_medium, f"{key}.trunk_medium").gbps != gbps or gbps > switch.port_gbps:
        raise InputError(f"{key}: give pod_medium and trunk_medium one speed, of at most {switch.port_gbps} Gb/s")
    ports = switch.ports * min(switch.max_split, switch.port_gbps // gbps)

    nodes = pod_racks * math.ceil(rack.gpus / rack.gpus_per_node)
    node_links = nodes * rules.links_per_node
    storage_uplinks = ceil_div(gb_per_s * 8, gbps)
    if storage_uplinks > node_links:
        raise Unbuildable(
            "storage",
            f"storage must give each pod {gb_per_s:,.0f} GB/s; its nodes' front-end links carry "
            f"{node_links * gbps / 8:,.0f} GB/s",
            storage_uplinks - node_links,
        )
    node_uplinks = max(ceil_div(node_links, rules.oversubscription), storage_uplinks)
    uplinks = node_uplinks + storage_links  # files are striped over the campus, so storage traffic leaves the pod

    management_links = nodes * management.ports_per_node + pod_racks * management.ports_per_rack + appliances
    management_switches = math.ceil(management_links / management.ports)
    pod_links = node_links + storage_links + management_switches
    leaves = max(min(2, rules.links_per_node), math.ceil((pod_links + uplinks) / ports))  # a node's links go to two
    tiers = max(least_tiers, frontend_tiers(leaves * pods, ports))
    return PodFrontend(
        ports=ports,
        tiers=tiers,
        leaves=leaves,
        upper_switches=math.ceil((2 * tiers - 3) * uplinks / ports),  # the top tier has no ports that face up
        pod_links=pod_links,
        trunk_links=(tiers - 1) * uplinks,
        management_switches=management_switches,
        management_links=management_links,
        storage_gb_per_s=min(node_uplinks, storage_links) * gbps / 8,
    )


def frontend_purchase(catalog: Catalog, frontend: PodFrontend) -> Purchase:
    rules, management = catalog.frontend[STANDARD], catalog.management[STANDARD]
    switch = catalog.switches[rules.switch]

    def links(name: str, length_m: float, count: int) -> Line:
        medium = catalog.media[name]
        item = f"Front-end link: {medium.title or name}, {length_m:g} m"
        return Line("cabling", item, count, "link", medium.link_usd + medium.usd_per_m * length_m, "assumed")

    item = f"Front-end switch: {switch.title or rules.switch}"
    switch_mark, link_mark = management.mark_of("price_usd"), management.mark_of("link_usd")
    return Purchase(
        (
            Line("network", item, frontend.switches, "each", switch.price_usd, switch.mark_of("price_usd")),
            Line("network", management.title, frontend.management_switches, "each", management.price_usd, switch_mark),
            links(rules.pod_medium, rules.pod_link_m, frontend.pod_links),
            links(rules.trunk_medium, rules.trunk_link_m, frontend.trunk_links),
            Line("cabling", "Management link", frontend.management_links, "link", management.link_usd, link_mark),
        )
    )
