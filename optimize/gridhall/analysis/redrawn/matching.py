"""Which rack of the plan each block of a drawing stands for."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree, distance_matrix

from gridhall.analysis.redrawn.frames import Reading, points_of
from gridhall.checks.faults import TOLERANCE_M
from gridhall.engineering.fabric.tray_network import Indices
from gridhall.errors import InputError

MOST_GUESSES = 3000  # of moved racks of one type that have no name
MOST_SHIFTS = 50  # tried for one pod


def match(reading: Reading, file: str) -> Indices:
    """A row of racks.csv for each block, or -1: by name, then by place, then as part of a pod, then by type."""
    planned, drawn = reading.planned, reading.drawn
    planned_m, drawn_m, own = points_of(planned), points_of(drawn), np.full(len(drawn), -1)
    named = drawn[drawn.row >= 0]
    off_m = pd.Series(np.hypot(*(points_of(named) - planned_m[named.row]).T), named.index)
    nearest = off_m.groupby(named.row).idxmin()  # of copies, the nearest is the rack itself
    own[nearest.to_numpy(int)] = nearest.index

    def free(block: str) -> Indices:
        return np.flatnonzero(planned.expected & (planned.block == block) & ~planned.index.isin(own))

    for block, spare in drawn[own < 0].groupby("block"):
        if len(racks := free(block)):
            met = KDTree(planned_m[racks]).query(drawn_m[spare.index], distance_upper_bound=TOLERANCE_M)[1]
            at, first = np.unique(met, return_index=True)
            own[spare.index[first[at < len(racks)]]] = racks[at[at < len(racks)]]
    if (drawn.name == "").all():
        _match_shifted_pods(planned, drawn, own)
    for block, lost in drawn[(own < 0) & (drawn.name == "")].groupby("block"):
        if min(len(racks := free(block)), len(lost)) > MOST_GUESSES:
            raise InputError(
                f"{file}: thousands of moved racks have lost their attributes. Use a program that keeps them."
            )
        if len(racks):  # squared distances keep a group that was shifted together in its order
            rows, columns = linear_sum_assignment(distance_matrix(drawn_m[lost.index], planned_m[racks]) ** 2)
            own[lost.index[rows]] = racks[columns]
    return own


def _match_shifted_pods(planned: pd.DataFrame, drawn: pd.DataFrame, own: Indices) -> None:
    """A pod shifted by a rack's width puts most racks on their neighbours' places. They have moved all the same."""
    planned = planned[planned.expected & (planned.pod != "")]
    upset = planned[planned.pod.isin(planned.pod[~planned.index.isin(own)])]
    spare = (own < 0) | np.isin(own, upset.index)
    drawn_m, blocks = points_of(drawn), drawn.block.to_numpy(object)
    tree = KDTree(drawn_m)
    for _, pod in upset.groupby("pod"):
        pod_m, wanted = points_of(pod), pod.block.to_numpy(object)
        shifts_m = drawn_m[spare & (blocks == wanted[0])] - pod_m[0]
        for shift_m in shifts_m[np.argsort(np.hypot(*shifts_m.T))[:MOST_SHIFTS]]:
            near = tree.query_ball_point(pod_m + shift_m, TOLERANCE_M)
            found = [
                next((at for at in sorted(places) if spare[at] and blocks[at] == block), -1)
                for places, block in zip(near, wanted, strict=True)
            ]
            if min(found) >= 0:
                own[np.isin(own, pod.index)] = -1
                own[found], spare[found] = pod.index, False
                break
