"""The buses and campus feeders of a plan as a network of breakers, with what hangs on it in any month."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from gridhall.checks.power.flow import LoadedTree, names_in
from gridhall.checks.rows import compute_racks, filled
from gridhall.equipment.catalog import STANDARD

UTILITY_ROLES = ("hv-feed", "hv-tie", "hv-transformer")
MEDIUM_ROLES = ("mv-incomer", "mv-tie", "campus-feeder", "campus-tie")
NORMALLY_OPEN = ("mv-tie", "campus-tie")


class Loading(NamedTuple):
    """By element, in one month."""

    kw: dict[str, float]  # that each unit transformer draws, and each campus feeder's own loads
    fault_a: dict[str, float]  # that each main transformer gives, and the engines and inverters on each section


class Switchgear:
    def __init__(self, tree: LoadedTree) -> None:
        self.tree, plan = tree, tree.plan
        table = filled(plan, "protection", "device", "role", "element", "fed_by", "model", "breaking_ka")
        self.breakers = {
            row.device: row for row in table[table["role"].isin(UTILITY_ROLES + MEDIUM_ROLES)].itertuples()
        }
        models = plan.study.catalog.breakers
        gear = table[table["role"].isin([*MEDIUM_ROLES, "mv-feeder"]) & table["model"].isin(list(models))]
        ratings_ka = (min(row.breaking_ka, models[row.model].breaking_ka[-1]) for row in gear.itertuples())
        self.breaking_ka = min(ratings_ka, default=0)  # of the weakest at medium voltage
        schedule = filled(plan, "schedule", "start", "peak_mw")
        self.peaks_kw = dict(sorted(zip(schedule["start"], 1000 * schedule["peak_mw"], strict=True)))
        self.last_month = max([*self.peaks_kw, *(rack.live for rack in tree.racks)], default="")

    def loading(self, month: str) -> Loading:
        tree = self.tree
        kw, racks_kw, halls_kw, final_kw = (defaultdict[str, float](float) for _ in range(4))
        for rack in tree.racks:
            final_kw[rack.hall] += rack.rated_kw
            if rack.live <= month:
                halls_kw[rack.hall] += rack.rated_kw
                racks_kw[rack.fed_by] += rack.rated_kw
                if rack.kind == "installed" and rack.rated_kw:
                    parents = names_in(tree.elements[rack.fed_by].parent)
                    own = [name for name in parents if tree.elements[name].hall == rack.hall] or parents
                    _share(kw, own, rack.rated_kw * tree.chain(rack.hall).at_bus)
        for fed_by, tapped in tree.tapped.items():
            transformers = [tree.routes(busway)[0][-1] for busway in tapped.busways]
            _share(kw, transformers, racks_kw[fed_by] * tree.chain_of(tapped).at_bus)
        # The rest of the peak is house load. A hall's part of it grows with its racks.
        peak_kw = max((kw for start, kw in self.peaks_kw.items() if start <= month), default=0)
        critical_kw = sum(one * tree.chain(hall).at_bus for hall, one in halls_kw.items())
        rest_kw = max(peak_kw / (1 + tree.loss["main-transformer"]) - critical_kw, 0)
        parts = {
            row: tree.house_kw[row.element] * halls_kw[row.hall] / (final_kw[row.hall] or 1)
            for row in tree.of_kind("house")
        }
        for house, part in parts.items():
            _share(kw, self.house_transformers(house.parent, month), rest_kw * part / (sum(parts.values()) or 1))
        for row in tree.of_kind("transformer"):
            kw[row.parent] += kw[row.element]
        return Loading(kw, self._fault_a(month))

    def house_transformers(self, boards: str, month: str) -> list[str]:
        elements = self.tree.elements
        return [elements[board].parent for board in names_in(boards) if elements[board].live <= month]

    def _fault_a(self, month: str) -> dict[str, float]:
        tree, catalog, amps = self.tree, self.tree.plan.study.catalog, defaultdict[str, float](float)
        a_per_kva, units = 1000 / 3**0.5 / tree.rules.medium_volts, catalog.power_units
        for row in tree.of_kind("main-transformer"):
            amps[row.element] = row.rating_kw / tree.rules.plant_power_factor * a_per_kva / units[row.kind].impedance
        for row in tree.of_kind("gas-engine"):
            kva = row.rating_kw / catalog.gas_supply[STANDARD].firm_share / tree.rules.generator_power_factor
            amps[row.parent] += (row.live <= month) * kva * a_per_kva / units[row.kind].impedance
        multiple = catalog.protection_rules[STANDARD].converter_fault_multiple
        for chain in tree.chains:
            for row in tree.stores("site-battery", chain):  # it grows with its cluster's compute racks
                is_live = (compute_racks(chain.plan)["live"] <= month).tolist() or [True]
                sections = [name for name in names_in(row.parent) if tree.elements[name].live <= month]
                _share(amps, sections, row.rating_kw * a_per_kva * multiple * sum(is_live) / len(is_live))
        return amps


class BreakerNetwork:
    """The breakers of some roles, between the elements that stand."""

    def __init__(
        self, gear: Switchgear, roles: Collection[str], standing: Collection[str], moved: Mapping[str, str]
    ) -> None:
        """`moved` has the section of each campus feeder that is not yet on its last."""
        self.ways: dict[str, list[tuple[str, str, bool]]] = defaultdict(list)  # breaker, far end, normally closed
        self.ends: dict[str, tuple[str, str]] = {}
        for name, row in gear.breakers.items():
            ends = row.element, moved.get(row.element, row.fed_by) if row.role == "campus-feeder" else row.fed_by
            if row.role in roles and all(end in standing for end in ends):
                self.ends[name] = ends
                for near, far in (ends, ends[::-1]):
                    self.ways[near].append((name, far, row.role not in NORMALLY_OPEN))

    def linked(self, element: str, opens: Collection[str], closes: Collection[str]) -> list[tuple[str, str]]:
        """The closed breakers at an element, each with what lies behind it."""
        return [
            (name, far) for name, far, closed in self.ways[element] if name not in opens and (closed or name in closes)
        ]

    def islands(self, starts: Iterable[str], opens: Collection[str], closes: Collection[str]) -> Iterator[list[str]]:
        seen: set[str] = set()
        for start in starts:
            if start not in seen:
                seen.add(start)
                island = [start]
                for element in island:  # it grows as it is read
                    for _, far in self.linked(element, opens, closes):
                        if far not in seen:
                            seen.add(far)
                            island.append(far)
                yield island


def _share(totals: dict[str, float], names: Collection[str], amount: float) -> None:
    for name in names:
        totals[name] += amount / len(names)
