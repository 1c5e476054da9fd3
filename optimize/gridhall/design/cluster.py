"""A cluster design is equipment alone: rack, pod, fabric, cooling and power. Nothing in it depends on the site."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridhall.design.pods import Pod
from gridhall.design.racks import busway_rows
from gridhall.design.switch_blocks import SwitchBlock, core_block, spine_block
from gridhall.engineering.fabric.sizing import FabricShape
from gridhall.engineering.job.useful_work import gpu_worth
from gridhall.engineering.job.work import Work
from gridhall.engineering.loads import Load, total_load
from gridhall.engineering.money.bill import Purchase
from gridhall.engineering.power.design import PowerDesign, PowerGroup
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.unbuildable import Unbuildable
from gridhall.equipment.catalog import STANDARD, Catalog
from gridhall.geometry.floor.grid import LaneSize
from gridhall.geometry.floor.packing import least_columns_usd, least_node_usd
from gridhall.geometry.floor.pod_cables import PodShape, Stocks
from gridhall.study.schema import Requirements


@dataclass(frozen=True, eq=False)
class ClusterDesign:
    catalog: Catalog
    rack: str
    switch: str
    cooling: str
    redundancy: str
    storage_speed: str
    racks: int
    gpus_per_rack: float  # in reference GPUs
    shape: FabricShape
    pod: Pod
    power: PowerDesign
    stocks: Stocks
    work: Work | None
    last_pod: Pod | None = None  # for the racks that whole pods leave over
    _blocks: dict[tuple[str, int], SwitchBlock] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.rack}, {self.switch}, {self.cooling}, {self.redundancy}"

    @cached_property
    def pod_racks(self) -> int:
        return len(self.pod.compute)

    @property
    def whole_pods(self) -> int:
        return self.racks // self.pod_racks

    @property
    def pods(self) -> int:
        return ceil_div(self.racks, self.pod_racks)

    @cached_property
    def kinds_of_pod(self) -> dict[Pod, PodShape]:
        links = self.shape.leaf_uplinks // self.shape.group_spines
        return {pod: pod.shape(links) for pod in (self.pod, self.last_pod) if pod}

    @property
    def pod_shape(self) -> PodShape:
        return self.kinds_of_pod[self.pod]

    def pods_of(self, racks: int) -> dict[Pod, int]:
        """The pods that hold exactly these racks."""
        whole, rest = divmod(racks, self.pod_racks)
        return {pod: count for pod, count in ((self.pod, whole), (self.last_pod, int(rest > 0))) if pod and count}

    def groups(self, racks: int) -> int:
        """Of spines, for the pods of these racks."""
        return self.shape.groups(sum(pod.fabric.leaves * count for pod, count in self.pods_of(racks).items()))

    @cached_property
    def lane_size(self) -> LaneSize:
        catalog = self.catalog
        depths_m = [unit.depth_m for pod in self.kinds_of_pod for unit in pod.units]
        depth_m = max(catalog.cabinets[STANDARD].depth_m, *depths_m)
        return LaneSize(catalog.floor[STANDARD], depth_m, max(map(sum, self.pod_shape.rows)))

    @cached_property
    def group_pods(self) -> int:
        """The pods of one whole power group."""
        return self.power.pods_per_group(self.pod.busway_rows(), self.pods)

    @cached_property
    def power_groups(self) -> dict[int, Purchase]:
        """By the number of whole pods served."""
        return {pods: self.power.group(self.pod.busway_rows() * pods) for pods in range(1, self.group_pods + 1)}

    def framed(self) -> "ClusterDesign":
        """With two sizes of power block. The standard one suits a whole group, or a campus that is only one group."""
        rows = self.pod.busway_rows() * self.group_pods
        if self.pods <= self.group_pods:
            rows = [row for pod, count in self.pods_of(self.racks).items() for row in pod.busway_rows() * count]
            rows += busway_rows(self.spines(self.groups(self.racks)).units)
        return replace(self, power=self.power.framed(rows))

    @cached_property
    def whole_group(self) -> PowerGroup:
        return self.power.sized(self.pod.busway_rows() * self.group_pods)

    def spines(self, groups: int) -> SwitchBlock:
        if ("spine", groups) not in self._blocks:
            self._blocks["spine", groups] = spine_block(self.catalog, self.switch, self.shape, groups)
        return self._blocks["spine", groups]

    def top(self, cores: int) -> SwitchBlock:
        """The core, or with two tiers the spines."""
        if cores and ("core", cores) not in self._blocks:
            self._blocks["core", cores] = core_block(self.catalog, self.switch, self.shape, cores)
        return self._blocks["core", cores] if cores else self.spines(1)

    @cached_property
    def core_sizes(self) -> list[int]:
        """The core switches per plane that some split into halls calls for."""
        if self.shape.tiers == 2:
            return [0]
        most_groups = min(self.shape.pod.radix, self.pods * self.groups(self.pod_racks))
        return sorted({self.shape.cores(groups) for groups in range(self.groups(self.racks), most_groups + 1)})

    @cached_property
    def shortest_link_usd(self) -> float:
        """Between two switches. No such cable is shorter than its two ends."""
        usd = min(float(stock.price_usd(2 * self.lane_size.end_m)) for stock in (self.stocks.tray, self.stocks.duct))
        return usd if math.isfinite(usd) else 0

    def ducted_link_usd(self, duct_m: ArrayLike = 0) -> NDArray[np.float64]:
        """The least: it goes down into a duct and up again."""
        return self.stocks.duct.price_usd(np.add(duct_m, 2 * (self.lane_size.end_m + self.lane_size.rules.duct_drop_m)))

    @cached_property
    def least_cables_usd(self) -> dict[Pod, float]:
        """Inside each kind of pod and up from it, wherever it stands. This much is charged with the pod."""
        least_usd = {}
        for pod, shape in self.kinds_of_pod.items():
            node_usd = least_node_usd(self.lane_size, shape, self.stocks, math.inf)
            uplinks_usd = len(pod.leaf_homes) * self.shape.leaf_uplinks * self.shortest_link_usd
            least_usd[pod] = uplinks_usd + (node_usd if math.isfinite(node_usd) else 0)
        return least_usd

    @cached_property
    def least_layouts_usd(self) -> float:
        """What any layout adds to that, since no spine stands inside a pod."""
        size, duct_usd, usd = self.lane_size, float(self.ducted_link_usd()), 0.0
        for pod, count in self.pods_of(self.racks).items():
            links = len(pod.leaf_homes) * self.shape.leaf_uplinks
            column_usd = least_columns_usd(size, self.kinds_of_pod[pod], self.stocks.tray, math.inf)[0]
            usd += count * (
                min(self.shape.group_spines * column_usd, links * duct_usd) - links * self.shortest_link_usd
            )
        return usd if math.isfinite(usd) else 0

    @cached_property
    def least_floor_usd(self) -> NDArray[np.float64]:
        """What it adds in a hall with its own spines, by whether that has the last pod, and by its whole pods."""
        usd = []
        for (pod, shape), most in zip(self.kinds_of_pod.items(), (self.whole_pods, 1), strict=False):
            column_usd = np.minimum(least_columns_usd(self.lane_size, shape, self.stocks.tray, math.inf, most), 1e12)
            shortest_usd = len(pod.leaf_homes) * self.shape.leaf_uplinks * self.shortest_link_usd
            usd.append(np.cumsum([0, *np.maximum(0, self.shape.group_spines * column_usd - shortest_usd)]))
        return np.add.outer(usd[1] if self.last_pod else [0], usd[0])

    @property
    def compute_kw(self) -> float:
        return self.racks * self.catalog.racks[self.rack].rated_kw

    def racks_for(self, gpus: float) -> int:
        return ceil_div(gpus, self.gpus_per_rack)

    def least_load(self, racks: int, cores: int) -> Load:
        """No campus with this many racks live draws less."""
        whole, core = ceil_div(racks, self.pod_racks), cores if 2 * racks > self.racks else cores / 2
        ways = [{self.pod: whole}] * (whole <= self.whole_pods or not self.last_pod)
        if self.last_pod and racks:
            ways.append({self.pod: ceil_div(racks - len(self.last_pod.compute), self.pod_racks), self.last_pod: 1})
        loads = []
        for pods in ways:
            groups = self.shape.groups(sum(pod.fabric.leaves * count for pod, count in pods.items()))
            frames = total_load(pod.frame.load * count for pod, count in pods.items())
            loads.append(frames + Load(self.switch_kw(groups * self.shape.group_spines + core)))
        least = Load(min(one.it_kw for one in loads), 0, min(one.pump_kw for one in loads))
        return self.pod.rack.load * racks + least

    @cached_property
    def most_load(self) -> Load:
        """With the largest core, and spines for each pod alone."""
        shape = self.shape
        hubs_kw = self.pods * self.switch_kw(shape.groups(shape.pod.leaves) * shape.group_spines)
        return self.least_load(self.racks, self.core_sizes[-1]) + Load(hubs_kw)

    def switch_kw(self, switches_per_plane: float) -> float:
        return switches_per_plane * self.shape.pod.planes * self.catalog.switches[self.switch].max_kw


def rack_worth(needs: Requirements, rack_name: str) -> float:
    return needs.catalog.racks[rack_name].gpus * gpu_worth(needs, rack_name)


def buildable(designs: list[ClusterDesign | Unbuildable]) -> list[ClusterDesign]:
    return [design for design in designs if isinstance(design, ClusterDesign)]
