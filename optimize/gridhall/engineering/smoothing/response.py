"""What a store does to a load when it holds the draw at its recent average. Figures are shares of rated draw."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gridhall.caches import cached
from gridhall.engineering.rounding import ceil_div
from gridhall.engineering.smoothing.profile import RAMP_WINDOW_S, JobLoad, Samples


@dataclass(frozen=True)
class Spread:
    """The two things that a site limits."""

    swing: float
    ramp: float  # in a minute


@dataclass(frozen=True)
class StoreDuty:
    """What is asked of a store."""

    power: float
    energy_s: float
    mean_discharge: float

    def __mul__(self, times: float) -> "StoreDuty":
        return StoreDuty(self.power * times, self.energy_s * times, self.mean_discharge * times)


@dataclass(frozen=True)
class Signal:
    """The load behind a power floor, and behind rack storage that absorbs all it can."""

    load: JobLoad
    floor_share: float
    swing_window_s: float
    sized_for_starts: bool
    rack_averaging_s: float = 0


def largest_change(samples: Samples, step_s: float, window_s: float) -> float:
    """Between any two moments that are at most a window apart, in a signal that repeats."""
    size = max(1, ceil_div(window_s, step_s)) + 1
    if size >= len(samples):
        return float(np.ptp(samples))
    # Doubling the span is several times quicker here than SciPy's running filters.
    high = low = np.concatenate([samples, samples[:size]])
    span = 1
    while span < size:
        more = min(span, size - span)
        high, low, span = np.maximum(high[:-more], high[more:]), np.minimum(low[:-more], low[more:]), span + more
    return float((high - low).max())


def recent_average(samples: Samples, step_s: float, averaging_s: float) -> Samples:
    """The mean of the samples before each one, in a signal that repeats."""
    count, mean = max(1, round(averaging_s / step_s)), samples.mean()
    # About the mean, whole periods sum to nothing, so the window may be longer than the signal.
    about_mean = samples - mean
    before = np.cumsum(about_mean) - about_mean
    return mean + (before - np.roll(before, count)) / count


@cached(4)
def samples_of(signal: Signal) -> Samples:
    floored = np.maximum(signal.load.shares, signal.floor_share)
    return recent_average(floored, signal.load.step_s, signal.rack_averaging_s) if signal.rack_averaging_s else floored


def start_step(signal: Signal) -> float:
    """From rest to the job's highest draw. The floor itself is raised and lowered as slowly as need be."""
    if signal.load.rest_share is None:
        return 0
    return max(0, float(signal.load.shares.max()) - max(signal.load.rest_share, signal.floor_share))


@cached(1024)
def unsmoothed(signal: Signal) -> Spread:
    return spread_of(signal, samples_of(signal), start_step(signal))


def spread_of(signal: Signal, samples: Samples, start_ramp: float) -> Spread:
    step_s = signal.load.step_s
    ramp = max(largest_change(samples, step_s, RAMP_WINDOW_S), start_ramp)
    return Spread(largest_change(samples, step_s, signal.swing_window_s), ramp)


def start_ramp(signal: Signal, averaging_s: float) -> float:
    """An average turns the step into a slope. No start or stop, whenever it comes, is steeper."""
    return start_step(signal) * RAMP_WINDOW_S / max(RAMP_WINDOW_S, math.floor(averaging_s))


@cached(16384)
def smoothed(signal: Signal, averaging_s: float, round_trip: float) -> tuple[Spread, StoreDuty]:
    """For a store that absorbs the whole difference between the load and its recent average."""
    if signal.sized_for_starts:
        spread, running = smoothed(replace(signal, sized_for_starts=False), averaging_s, round_trip)
        # The store covers the triangle between the step and the slope; its controller lags by up to a second.
        step = start_step(signal)
        energy_s = step * (math.ceil(averaging_s) + 1) / 2 / round_trip
        return spread, StoreDuty(max(running.power, step), max(running.energy_s, energy_s), running.mean_discharge)
    samples, step_s = samples_of(signal), signal.load.step_s
    average = recent_average(samples, step_s, averaging_s)
    excess = samples - average
    discharge = np.maximum(excess, 0)
    drain = excess + discharge * (1 / round_trip - 1)
    energy_s = float(np.ptp(np.cumsum(drain - drain.mean()))) * step_s  # a steady trickle makes up the losses
    duty = StoreDuty(float(np.abs(excess).max()), energy_s, float(discharge.mean()))
    return spread_of(signal, average, start_ramp(signal, averaging_s)), duty
