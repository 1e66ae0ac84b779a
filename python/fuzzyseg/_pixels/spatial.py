"""What makes FCM heed a pixel's neighbours."""

import math
from dataclasses import replace

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image import Prepared, measure_scale
from fuzzyseg._pixels.classify import Classified
from fuzzyseg._types import Floats
from fuzzyseg.cluster._driver import clusters_in_use, warn_unless_all_used

MAX_STRENGTH = 16
NOISE_PER_RADIUS = 0.05  # "auto" reaches one pixel for this much noise, as a share of the spread
RANGE_RADIUS = 4.0  # in median differences between neighbours
VOTE_SIGMA = 0.65  # enough to outvote one pixel, and too little to outvote a line of them


def automatic_strength(prepared: Prepared) -> float:
    """The radius that averages the noise down to a small share of the spread."""
    scale = measure_scale(prepared)
    radius = scale.noise / scale.spread / NOISE_PER_RADIUS
    return min(1.2 * math.pow(radius, 2 / 3) if prepared.is_volume else 1.3 * radius, 6) + 0.5


def denoised(prepared: Prepared, strength: float) -> Prepared:
    """After one step of Gaussian mean shift, which averages a pixel only with its own kind."""
    scale = measure_scale(prepared)
    radius = max(RANGE_RADIUS * scale.noise, 0.02 * scale.spread)
    options = _core.MeanShiftOptions(strength, radius, prepared.spacing, gaussian=True, max_iter=1)
    features = _core.mean_shift_filter(prepared.tamed(), options, prepared.n_threads)
    return replace(prepared, features=features, survey=replace(prepared.survey, strays=None))


def with_votes(prepared: Prepared, found: Classified) -> tuple[Classified, Floats]:
    """Mixes each pixel's memberships with its neighbours', and labels by the result."""
    prototypes = found.fit.prototypes
    memberships = prototypes.memberships(found.points, prepared.n_threads)
    planes = memberships.T.reshape(-1, *prepared.grid)
    labels, highest = np.zeros(prepared.grid, np.int32), np.zeros(prepared.grid, np.float32)
    valid = prepared.valid()
    for label, plane in enumerate(planes, 1):
        for axis, size in enumerate(prepared.spacing):
            lines = np.moveaxis(plane, axis, 0)
            votes = lines * np.float32(math.exp(-0.5 * (size / VOTE_SIGMA) ** 2))
            lines[1:] += votes[:-1]
            lines[:-1] += votes[1:]
        plane *= valid
        np.maximum(labels, (plane > highest) * np.int32(label), out=labels)
        np.maximum(highest, plane, out=highest)
    used = clusters_in_use(labels.ravel() - 1, len(prototypes))
    if len(used) < len(prototypes):  # a class of nothing but specks
        warn_unless_all_used(len(prototypes), len(prototypes), len(used))
        fit = found.fit._replace(prototypes=prototypes.take(used))
        return with_votes(prepared, found._replace(fit=fit))
    planes /= np.maximum(planes.sum(axis=0), np.float32(1e-30))
    return found._replace(labels=prepared.shaped(labels)), memberships
