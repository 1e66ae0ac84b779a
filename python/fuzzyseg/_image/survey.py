"""One look at every pixel: the range of each channel, and the strays that lie far outside it."""

import math
from dataclasses import dataclass

import numpy as np

from fuzzyseg import _core
from fuzzyseg._types import Array, Mask

MAX_STRAY_SIZE = 3  # pixels that touch; a 2 × 2 patch is real
STRAY_DISTANCE = 3  # outside the range that whole patches reach, in widths of that range
MAX_STRAY_SHARE = 0.1  # more than this are the picture itself


@dataclass(frozen=True, eq=False)
class Survey:
    n_valid: int
    grey: bool  # the first three channels are equal
    extremes: list[tuple[float, float]]  # of each channel
    ranges: list[tuple[float, float]]  # the same, without the strays
    strays: Mask | None

    @property
    def has_constant_alpha(self) -> bool:
        low, high = self.ranges[-1]
        return len(self.ranges) in (2, 4) and low == high


def survey(raster: Array, valid: Mask | None, n_threads: int) -> Survey:
    """Survey a (depth, height, width, channels) array."""
    n_valid, grey, channels = _core.survey(raster, valid, n_threads)
    if n_valid == 0:
        nothing = [(0.0, 0.0)] * len(channels)
        return Survey(0, grey, nothing, nothing, None)
    extremes = [(low, high) for low, high, _, _ in channels]
    if not all(math.isfinite(low) and math.isfinite(high) for low, high in extremes):
        raise ValueError("image must be finite, got infinity; mask it, or use NaN for no data")
    strays = _find_strays(raster, valid, channels, n_threads)
    if strays is None or not 0 < np.count_nonzero(strays) <= MAX_STRAY_SHARE * n_valid:
        return Survey(n_valid, grey, extremes, extremes, None)
    _, grey, channels = _core.survey(
        raster, ~strays if valid is None else valid & ~strays, n_threads
    )
    return Survey(n_valid, grey, extremes, [(low, high) for low, high, _, _ in channels], strays)


def _find_strays(
    raster: Array, valid: Mask | None, channels: list[list[float]], n_threads: int
) -> Mask | None:
    extreme = None
    for channel, (low, high, *patches) in enumerate(channels):
        margin = STRAY_DISTANCE * (max(patches) - min(patches))
        floor, ceiling = np.float64(min(patches) - margin), np.float64(max(patches) + margin)
        if low < floor or high > ceiling:
            values = raster[..., channel]
            outside = (values < floor) | (values > ceiling)
            extreme = outside if extreme is None else extreme | outside
    if extreme is None:
        return None
    if valid is not None:
        extreme &= valid
    if raster.dtype.kind == "f":
        extreme[extreme] = ~np.isnan(raster[extreme]).any(axis=1)
    pieces = _core.label_pieces(extreme, True, n_threads)[0][extreme]
    extreme[extreme] = np.bincount(pieces)[pieces] <= MAX_STRAY_SIZE
    return extreme
