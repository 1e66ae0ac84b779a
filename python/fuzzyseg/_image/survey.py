"""One look at every pixel: the range of each channel, and the strays that lie far outside it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image.raster import Raster
from fuzzyseg._types import Mask

MAX_STRAY_SIZE = 3  # pixels that touch; a 2 × 2 patch is real
STRAY_DISTANCE = 3  # outside the range that whole patches reach, in widths of that range
MAX_STRAY_SHARE = 0.1  # more than this are the picture itself


Ranges: TypeAlias = list[tuple[float, float]]  # one for each channel


class Tally(NamedTuple):
    """What one pass over an image, or over one of its tiles, finds."""

    n_valid: int
    grey: bool
    channels: list[list[float]]  # the extremes of each, then those that whole patches reach

    @classmethod
    def of(cls, raster: Raster, n_threads: int) -> "Tally":
        found = cls(*_core.survey(*raster, n_threads))
        if not all(math.isfinite(end) for ends in found.extremes() for end in ends):
            raise ValueError("image must be finite, got infinity; mask it, or use NaN for no data")
        return found

    @classmethod
    def of_all(cls, parts: Sequence["Tally"]) -> "Tally":
        counts, greys, channels = zip(*parts, strict=True)
        ends = np.where([True, False] * 2, np.min(channels, axis=0), np.max(channels, axis=0))
        return cls(sum(counts), all(greys), ends.tolist())

    def extremes(self) -> Ranges:
        return [(low, high) if self.n_valid else (0.0, 0.0) for low, high, _, _ in self.channels]

    def fences(self) -> Ranges | None:
        """The bounds outside which a pixel may be a stray, or None if no pixel is outside."""
        fences = []
        for _, _, *patches in self.channels:
            margin = STRAY_DISTANCE * (max(patches) - min(patches))
            fences.append((min(patches) - margin, max(patches) + margin))
        pairs = zip(self.extremes(), fences, strict=True)
        return fences if any(a < low or b > high for (a, b), (low, high) in pairs) else None


@dataclass(frozen=True, eq=False)
class Survey:
    n_valid: int
    grey: bool  # the first three channels are equal
    extremes: Ranges
    ranges: Ranges  # the same, without the strays
    fences: Ranges | None = None  # if there are strays
    strays: Mask | None = None

    @classmethod
    def of(cls, whole: Tally, tame: Tally) -> "Survey":
        """From the tallies with and without the pixels that `find_strays` gives."""
        extremes = whole.extremes()
        if not 0 < whole.n_valid - tame.n_valid <= MAX_STRAY_SHARE * whole.n_valid:
            return cls(whole.n_valid, whole.grey, extremes, extremes)
        return cls(whole.n_valid, tame.grey, extremes, tame.extremes(), whole.fences())

    @property
    def has_constant_alpha(self) -> bool:
        low, high = self.ranges[-1]
        return len(self.ranges) in (2, 4) and low == high


def survey(raster: Raster, n_threads: int) -> Survey:
    whole = Tally.of(raster, n_threads)
    fences = whole.fences()
    strays = None if fences is None else find_strays(raster, fences, n_threads)
    if strays is None:
        return Survey.of(whole, whole)
    found = Survey.of(whole, Tally.of(raster.without(strays), n_threads))
    return found if found.fences is None else replace(found, strays=strays)


def find_strays(raster: Raster, fences: Ranges, n_threads: int) -> Mask | None:
    """The small groups of pixels outside the fences, if there are any."""
    values, valid = raster
    extreme = np.zeros(values.shape[:3], bool)
    for plane, (low, high) in zip(np.moveaxis(values, -1, 0), np.array(fences), strict=True):
        extreme |= (plane < low) | (plane > high)
    if valid is not None:
        extreme &= valid
    if values.dtype.kind == "f":
        extreme[extreme] = ~np.isnan(values[extreme]).any(axis=1)
    if not extreme.any():
        return None
    pieces = _core.label_pieces(extreme, True, n_threads)[0][extreme]
    extreme[extreme] = np.bincount(pieces)[pieces] <= MAX_STRAY_SIZE
    return extreme if extreme.any() else None
