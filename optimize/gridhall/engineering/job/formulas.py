"""The textbook formulas of a large job, on plain numbers."""

import math

import numpy as np
from scipy import special

from gridhall.caches import cached
from gridhall.engineering.rounding import ceil_div

DAY_S = 86_400


def gpus_to_hold(state_gb: float, headroom: float, memory_gb: float) -> int:
    return max(1, ceil_div(state_gb * (1 + headroom), memory_gb))


def ring_gb(gradients_gb: float, members: float) -> float:
    """What each member of a ring all-reduce sends."""
    return 2 * gradients_gb * (1 - 1 / max(1, members))


def ring_s(gradients_gb: float, members: float, gb_per_s: float, oversubscription: float = 1) -> float:
    return ring_gb(gradients_gb, members) * oversubscription / gb_per_s


def mttf_s(nodes: float, failures_per_1000_node_days: float) -> float:
    return 1000 * DAY_S / (nodes * failures_per_1000_node_days)


def young_daly_s(write_s: float, mttf_s: float) -> float:
    """The first-order best interval. It holds only while a write is short beside the time between failures."""
    return math.sqrt(2 * write_s * mttf_s)


def best_interval_s(write_s: float, mttf_s: float) -> float:
    """The work between checkpoints at which `progress_share` is greatest. It is never above the MTTF."""
    ratio = write_s / mttf_s
    if ratio < 1e-8:  # Lambert's W loses its digits at the branch point, where the first order is exact enough
        return young_daly_s(write_s, mttf_s)
    return mttf_s * (1 + float(special.lambertw(-math.exp(-1 - ratio)).real))


def progress_share(interval_s: float, write_s: float, restart_s: float, mttf_s: float) -> float:
    """Work kept over wall time, where failures come at random and also strike writes and restarts (Daly, 2006)."""
    cycle = (interval_s + write_s) / mttf_s
    return interval_s / mttf_s * math.exp(-restart_s / mttf_s - cycle) / -math.expm1(-cycle)


@cached(1024)
def best_spares(nodes: int, most_spares: int, down_share: float) -> tuple[int, float]:
    """The spares that leave the most node-hours, and the share of time in which they cover every node that is down."""
    mean = nodes * down_share
    spares = np.arange(min(most_spares, math.ceil(mean + 10 * math.sqrt(mean) + 10)) + 1)
    covered = special.bdtr(spares, nodes, down_share)
    best = int(np.argmax((nodes - spares) * covered))
    return best, float(covered[best])
