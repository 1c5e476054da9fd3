"""The pods and fabric shapes on offer. A looser limit keeps each, or offers one that has no more of anything."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import le

from gridhall.engineering.fabric.sizing import MIN_SPINES, FabricShape, PodFabric, downlinks, pod_fabric
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.compute import Rack, Switch

USUAL_RATIOS = (1, 1.5, 2, 3, 4, 7)  # at which a leaf or a spine divides its ports
USUAL_PLACES = 40  # for racks, in two rows of 12 m


def fabric_shapes(
    rack: Rack,
    switch: Switch,
    racks: int,
    planes: int,
    limit: float,
    *,
    ratios: Sequence[float] = (),
    places: int = USUAL_PLACES,
    top_of_rack: bool = False,
) -> list[FabricShape]:
    """Every shape that can join these racks, the plainest first. Raises `Unbuildable` above the ceiling.

    Where bandwidth has a value, `ratios` are those to offer. The limit itself then serves only if none of them can.
    """

    def offered(planes: int, ratios: Sequence[float]) -> list[FabricShape]:
        pods = offered_pods(rack, switch, racks, planes, max(ratios), places, top_of_rack)
        return list(dict.fromkeys(shape for pod in pods for ratio in ratios for shape in pod_shapes(pod, racks, ratio)))

    if shapes := (offered(planes, ratios) if ratios else []) or offered(planes, [limit]):
        return shapes
    most_racks = max(_ceiling(pod, limit) for pod in offered_pods(rack, switch, racks, planes, limit, places))
    more_planes = (more for more in (2, 4, 8) if more > planes and rack.nic_gbps % more == 0)
    remedies = [
        next((f"{more} planes" for more in more_planes if offered(more, [limit])), None),
        next((f"{more:g}:1" for more in USUAL_RATIOS if more > limit and offered(planes, [more])), None),
    ]
    fitting = " or ".join(filter(None, remedies))
    raise Unbuildable(
        "fabric-size",
        f"three tiers of {pod_fabric(rack, switch, planes).radix}-port switches at {limit:g}:1 end at "
        f"{most_racks * rack.gpus:,} GPUs, and the plan needs {racks * rack.gpus:,}; "
        + (f"{fitting} would fit" if fitting else "no ratio or plane count fits; take a larger switch"),
        racks - most_racks,
    )


def offered_pods(
    rack: Rack, switch: Switch, racks: int, planes: int, limit: float, places: int, top_of_rack: bool = False
) -> list[PodFabric]:
    """The plain pod first. `places` is the number of racks that two rows hold; some of these pods may need more."""
    plain = pod_fabric(rack, switch, planes)
    half, rack_links = plain.radix // 2, plain.links_per_rail // plain.racks
    leaf_ports = [downlinks(plain.radix, ratio) for ratio in USUAL_RATIOS if ratio <= limit]
    one_leaf = half // rack_links
    filling = [leaves * half // rack_links for leaves in range(1, ceil_div((places + 1) * rack_links, half))]
    halves = [one_leaf >> times for times in range(1, one_leaf.bit_length())]
    sizes = [
        *filling,
        *(size for size in halves if size >= min(one_leaf, places) // 4),  # for shorter cables
        min(one_leaf, places * 3 // 4),  # where one leaf outgrows the rows, with room for the other racks
        racks,
    ]
    least, most = min(rack.min_pod_racks, racks), min(rack.max_pod_racks or racks, racks)
    first = min(plain.racks, racks)
    sizes = [size for size in (first, *sorted(sizes)) if least <= size <= most and (size <= places or size == first)]
    sizes = sizes or [least]
    pods = [plain.with_leaves(size, ports) for size in sizes for ports in leaf_ports]
    for ports in leaf_ports:  # the racks that fill one leaf at each ratio
        if least <= ports // rack_links <= min(most, places):
            pods.append(plain.with_leaves(ports // rack_links, ports))
    if top_of_rack:
        in_rack = replace(plain, rails=1, links_per_node_rail=plain.links_per_node_rail * plain.rails, top_of_rack=True)
        pods += [in_rack.with_leaves(size, ports) for size in sizes for ports in leaf_ports]
    return list(dict.fromkeys(pods))


def pod_shapes(pod: PodFabric, racks: int, ratio: float) -> list[FabricShape]:
    """Two tiers first. One pod that two tiers can serve has no use for a third."""
    leaves = pod.cluster_leaves(racks)
    two = _undominated(_two_tiers(pod, leaves, ratio))
    if two and racks <= pod.racks:
        return two
    return two + _undominated(shape for shape in _three_tiers(pod, leaves, ratio) if shape.groups(leaves) <= pod.radix)


def _two_tiers(pod: PodFabric, leaves: int, ratio: float) -> Iterator[FabricShape]:
    """Every leaf has the same number of links to each spine."""
    needed, free_ports = ceil_div(pod.leaf_downlinks, ratio), pod.radix - pod.leaf_downlinks
    for spines in range(MIN_SPINES, max(MIN_SPINES, needed) + 1):
        links = ceil_div(needed, spines)
        if links * spines <= free_ports and links * leaves <= pod.radix:
            yield FabricShape(pod, links * spines, leaves, spines, 0)


def _three_tiers(pod: PodFabric, leaves: int, ratio: float) -> Iterator[FabricShape]:
    """More links from a leaf to each spine make smaller groups, which suit smaller halls; a group holds a pod at least.

    The leaves take all the oversubscription that the spines leave, since that saves links at both tiers.
    """
    for at_spine in sorted({*(usual for usual in USUAL_RATIOS if usual <= ratio), ratio}):
        ports = downlinks(pod.radix, at_spine)
        # Spines oversubscribe to raise the ceiling, which calls for the largest groups.
        for links in range(1, (max(1, ports // pod.leaves) if at_spine == 1 else 1) + 1):
            group_leaves = min(ports // links, leaves)
            spines = max(MIN_SPINES, ceil_div(pod.leaf_downlinks * at_spine, ratio * links))
            if pod.leaf_downlinks + spines * links <= pod.radix:
                yield FabricShape(pod, spines * links, group_leaves, spines, ceil_div(group_leaves * links, at_spine))


def _undominated(shapes: Iterable[FabricShape]) -> list[FabricShape]:
    """Less those that another beats or equals in links, spines and cores, however the pods are split into halls."""
    by_counts: dict[tuple[int, ...], FabricShape] = {}
    for shape in shapes:
        by_counts.setdefault((-shape.group_leaves, shape.group_spines, shape.leaf_uplinks, shape.group_uplinks), shape)
    kept: list[tuple[int, ...]] = []
    for counts in sorted(by_counts):
        if not any(all(map(le, other, counts)) for other in kept):
            kept.append(counts)
    kept.sort(key=lambda counts: by_counts[counts].leaf_uplinks if by_counts[counts].spine_uplinks else 0)
    return [by_counts[counts] for counts in kept]


def _ceiling(pod: PodFabric, ratio: float) -> int:
    """The most racks: a core has a port for each group."""
    leaves = pod.radix * max((shape.group_leaves for shape in _three_tiers(pod, pod.radix, ratio)), default=0)
    pods, spare = divmod(leaves, pod.leaves)
    return pods * pod.racks + sum(pod.trimmed(racks).leaves <= spare for racks in range(1, pod.racks))
