"""The fitted boundary network, applied to a picture."""

from functools import cache

import numpy as np

from fuzzyseg import _core
from fuzzyseg._models import arrays
from fuzzyseg._types import Floats


def boundary_maps(planes: Floats, n_threads: int) -> tuple[Floats, Floats]:
    """The chance of a boundary in each 2 × 2 patch of a picture, and the same at half its size."""
    planes = _filled(planes)
    half = _core.resample(planes, [(length + 1) // 2 for length in planes.shape[1:]], n_threads)
    return _chances(planes, n_threads), _chances(half, n_threads)


def _chances(planes: Floats, n_threads: int) -> Floats:
    """The network reads three planes. With more, the likeliest boundary in any three counts."""
    if len(planes) % 3:
        planes = np.concatenate(
            [planes, np.zeros((-len(planes) % 3, *planes.shape[1:]), np.float32)]
        )
    triples = np.split(planes, len(planes) // 3)
    logits = np.max([_core.find_boundaries(three, networks(), n_threads) for three in triples], 0)
    chances: Floats = 1 / (1 + np.exp(-np.clip(logits, -30, 30)))
    return chances


def _filled(planes: Floats) -> Floats:
    """With each gap taking the nearest valid pixel, so that a mask's edge is no boundary."""
    gaps = np.isnan(planes[0, 0])
    if not gaps.any():
        return planes
    from scipy import ndimage

    nearest = ndimage.distance_transform_edt(gaps, return_distances=False, return_indices=True)
    return planes[:, :, nearest[0], nearest[1]]


@cache
def networks() -> Floats:
    """The network in each of four turns, whose mean is the same for a picture on its side."""
    model = arrays("boundaries")

    def filters(name: str, turns: int) -> Floats:
        bias = model[f"{name}_bias"]
        turned = np.rot90(model[name], turns, (-2, -1)).reshape(*bias.shape, -1)
        return np.concatenate([turned, bias[..., np.newaxis]], axis=-1)

    def flat(turns: int) -> Floats:
        blocks = np.hstack(
            [part.reshape(len(part), -1) for part in (filters("spatial", turns), model["mix"])]
        )
        return np.concatenate([filters("stem", turns).ravel(), blocks.ravel(), model["head"]])

    return np.array([flat(turns) for turns in range(4)])
