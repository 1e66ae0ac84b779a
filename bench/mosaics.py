"""Pictures and volumes of flat cells, whose regions are known."""

import numpy as np
from scipy.spatial import KDTree

from datasets import Scene


def mosaic(
    shape: tuple[int, ...], cells: int, channels: int, noise: float, rng: np.random.Generator
) -> Scene:
    """A channels-last image on a scale of 0 to 255. Each channel's levels are evenly spaced."""
    places = np.indices(shape).reshape(len(shape), -1).T
    labels = KDTree(rng.random((cells, len(shape))) * shape).query(places)[1].reshape(shape)
    colors = rng.permuted(np.tile(np.linspace(30, 220, cells), (channels, 1)), axis=1).T
    return Scene(colors[labels] + rng.normal(0, noise, (*shape, channels)), labels + 1)
