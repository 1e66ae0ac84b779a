"""Any image in the one form that the fitted scores are defined on."""

from typing import NamedTuple

import numpy as np

from fuzzyseg import _core
from fuzzyseg._image.prepared import Prepared
from fuzzyseg._image.scale import measure_scale
from fuzzyseg._types import Floats

SPREAD = 4
MAX_PLANES = 9
_LIMIT = 1000 * SPREAD  # a very bright spot must not overflow what is computed from it
_STEP = 2.0**-9  # raw values are rounded to this, so that their scale leaves no trace in ties


class Appearance(NamedTuple):
    prepared: Prepared
    planes: Floats  # lightness around 0 and then chroma, with a spread of SPREAD; NaN stays
    noise: float
    gain: float  # from the features to the planes


def appearance(prepared: Prepared, *, principal: bool = False) -> Appearance:
    """Bands become their principal components, so that the strongest stands for lightness.

    With `principal`, colours do too.
    """
    scale = measure_scale(prepared)
    middle = scale.sample.mean(axis=1, dtype=np.float64)
    is_raw = prepared.recipe.space is _core.ColorSpace.raw
    if not (is_raw or principal):
        middle[1:] = 0  # grey stays grey
    planes: Floats = prepared.tamed() - middle.astype(np.float32).reshape(-1, 1, 1, 1)
    if (is_raw or principal) and len(planes) > 1:
        axes = _principal_axes(scale.sample)
        # Each points towards brighter.
        axes *= np.where((axes.sum(axis=0) if is_raw else axes[0]) < 0, -1, 1)
        planes = np.einsum("cp,czyx->pzyx", axes, planes)
    gain = SPREAD / scale.spread
    planes *= np.float32(gain)
    np.clip(planes, -_LIMIT, _LIMIT, out=planes)
    if is_raw:
        planes = np.rint(planes / _STEP) * _STEP
    return Appearance(prepared, planes, round(scale.noise * gain, 3), gain)


def _principal_axes(sample: Floats) -> Floats:
    """As columns, strongest first."""
    centered = sample - sample.mean(axis=1, keepdims=True, dtype=np.float64)
    axes = np.linalg.eigh(np.einsum("an,bn->ab", centered, centered))[1][:, ::-1][:, :MAX_PLANES]
    return np.array(axes, np.float32)
