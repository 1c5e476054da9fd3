"""What `gridhall fabric` finds for a number of GPUs."""

from gridhall.equipment.entry import Frozen
from gridhall.plan.result import CheckReport, FabricSummary

PROTOCOL_NAMES = {"infiniband": "InfiniBand", "ethernet": "RoCE"}


class CableCount(Frozen):
    tier: str
    links: int
    gbps: int
    length_m: float  # assumed
    medium: str
    cost_usd: float


class ShapeCounts(Frozen):
    """One way to build a leaf-spine fabric within the limit. Counts are over all planes."""

    pod_racks: int
    leaves: int
    spines: int
    cores: int
    links: int
    oversubscription: float  # of a full group
    cost_usd: float

    @property
    def counts(self) -> tuple[int, ...]:
        return self.leaves, self.spines, self.cores, self.links


class FabricKind(Frozen):
    topology: str
    protocol: str

    @property
    def title(self) -> str:
        return f"{PROTOCOL_NAMES[self.protocol]} {self.topology}"


class SizedFabric(FabricKind, FabricSummary):
    """Counts are over all planes. Every switch of a dragonfly is a leaf, and its ratio is that of its worst cut."""

    rack: str
    switch: str
    gpus: int  # in whole racks
    groups: int  # of spines or of a dragonfly's switches, in one plane
    switches: int
    links: int
    cables: tuple[CableCount, ...]
    switch_kw: float
    cost_usd: float  # switches and cables
    worst_cut: float | None  # by maximum flow; none where a cut carries nothing
    check: CheckReport
    shapes: tuple[ShapeCounts, ...] = ()  # that no other beats in every count; the first and cheapest is this one


class Unfit(FabricKind):
    """A fabric of a comparison that cannot be built."""

    reason: str
