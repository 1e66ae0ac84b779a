"""The two merge scores: the maps that each looks at, and the network that weighs their cues."""

from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from fuzzyseg import _checks, _core
from fuzzyseg._image import Prepared
from fuzzyseg._image.appearance import Appearance, appearance
from fuzzyseg._image.smoothing import blurred
from fuzzyseg._models import Network, fitted
from fuzzyseg._regions.boundaries import boundary_maps
from fuzzyseg._regions.evidence import Evidence, Histogram, Maps, gather
from fuzzyseg._regions.working_copy import reduced
from fuzzyseg._types import Floats, Labels

Scorer: TypeAlias = Literal["auto", "classic"]

SMALLEST_FITTED = 24  # pixels a side; below it, the boundary network sees mostly the frame
OUTLINE_CUES = ("chance", "coarse chance", "peaks", "gaps", "prominence")

# The classic score, set by hand. For each cue: its weight, its value at even odds, and its floor.
# Colours have a spread of 4 here. A border counts if it is sharper than the regions are rough.
CLASSIC = {
    "contrast": (1.2, 0.4, 0.005),
    "small roughness": (-0.35, 0.06, 0.01),
    "large roughness": (-0.35, 0.06, 0.01),
    "small area": (0.6, 0.02, 1e-6),
    "color distance2": (0.4, 0.4, 1e-4),
    "color small variance": (-0.2, 0.03, 0.003),
    "color unlikeness": (1.3, 0.65, 0.01),
}
CLASSIC_IN_VOLUMES = CLASSIC | {"small area": (0.6, 0.02**1.5, 1e-6)}  # as large along each axis


def check_scorer(scorer: object) -> None:
    _checks.one_of("scorer", scorer, ("auto", "classic"))


def weigh(view: Appearance, labels: Labels, count: int, scorer: Scorer) -> tuple[Evidence, Network]:
    """The evidence on these regions, and the network that scores it."""
    if scorer == "classic" or view.prepared.is_volume or view.prepared.side < SMALLEST_FITTED:
        maps = _classic_maps(view)
        terms = CLASSIC_IN_VOLUMES if view.prepared.is_volume else CLASSIC
        return gather(view, maps, labels, count), hand_set(maps.cue_names(), terms)
    return gather(view, fitted_maps(view), labels, count), fitted("merging")


def fitted_maps(view: Appearance) -> Maps:
    prepared, lightness, chroma = view.prepared, view.planes[:1], view.planes[1:]
    texture, grain = _texture_and_grain(prepared, lightness)
    places = np.empty((2, *prepared.grid), np.float32)
    for plane, line in zip(places, np.indices(prepared.grid[1:], np.float32, True), strict=True):
        plane[:] = line * np.float32(1 / prepared.side)
    vectors = {
        "place": places,
        "lightness": lightness,
        "chroma": chroma,
        "texture": texture,
        "grain": grain,
    }
    histograms = {
        "color": Histogram(32, lambda: np.concatenate([0.6 * lightness, chroma])),
        "texture": Histogram(16, lambda: np.concatenate([0.1 * lightness, texture])),
    }
    outlines = _outline_maps(view)
    return Maps(OUTLINE_CUES, outlines, {"chance": outlines[:1]}, vectors, histograms)


def _outline_maps(view: Appearance) -> Floats:
    """In the order of OUTLINE_CUES."""
    prepared, small = view.prepared, reduced(view.prepared)
    planes = view.planes if small is prepared else appearance(small).planes
    fine, coarse = boundary_maps(planes, prepared.n_threads)
    maps = np.empty((len(OUTLINE_CUES), *prepared.grid), np.float32)
    chance, coarse_chance, peaks, gaps, prominence = maps
    sources = fine, coarse, fine / (blurred(prepared, fine, 7) + 0.02)
    for plane, source in zip((chance, coarse_chance, prominence), sources, strict=True):
        plane[:] = _core.resample(source, prepared.grid, prepared.n_threads)[0]
    np.multiply(chance * chance, chance, out=peaks)
    np.divide(1, chance + 0.02, out=gaps)
    return maps


def _texture_and_grain(prepared: Prepared, lightness: Floats) -> tuple[Floats, Floats]:
    blur = partial(blurred, prepared)
    smooth = blur(lightness, 2)
    fine = blur(np.abs(lightness - smooth), 3)
    coarse = blur(np.abs(smooth - blur(lightness, 4)), 4)
    return np.sqrt(np.concatenate([fine, coarse])), _grain(smooth[0])


def hand_set(names: list[str], terms: dict[str, tuple[float, float, float]]) -> Network:
    """The logistic score whose logit is the sum of weight × log(cue / its value at even odds)."""
    weights, even, floors = np.transpose([terms.get(name, (0, 1, 1)) for name in names])
    bias = -weights @ np.log(even + floors)
    return Network(floors.astype(np.float32), [], np.append(bias, weights).astype(np.float32))


def _classic_maps(view: Appearance) -> Maps:
    planes = view.planes
    detail = planes - blurred(view.prepared, planes, 2)
    roughness = np.linalg.norm(detail, axis=0, keepdims=True)
    histograms = {"color": Histogram(32, lambda: planes)}
    return Maps((), None, {"roughness": roughness}, {"color": planes}, histograms)


def _grain(lightness: Floats) -> Floats:
    """The gradient's direction, doubled so that both flanks of a line agree."""
    down, across = np.zeros((2, *lightness.shape), np.float32)
    down[:, 1:-1] = lightness[:, 2:] - lightness[:, :-2]
    across[..., 1:-1] = lightness[..., 2:] - lightness[..., :-2]
    grain = np.stack([down * down - across * across, 2 * down * across])
    grain /= down * down + across * across + 4e-4
    grain[np.isnan(grain)] = 0
    return grain
