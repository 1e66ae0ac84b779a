"""Any image or labels as 8-bit RGB, for people to look at. A volume shows its middle slice."""

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._image import Image
from fuzzyseg._measure import paint
from fuzzyseg._types import Array

# Okabe and Ito's, which the colour-blind can tell apart, and then darker ones.
_BRIGHT = np.array(
    [
        (230, 159, 0),
        (86, 180, 233),
        (0, 158, 115),
        (240, 228, 66),
        (0, 114, 178),
        (213, 94, 0),
        (204, 121, 167),
    ]
)
COLORS = np.vstack([_BRIGHT, _BRIGHT * 0.6, _BRIGHT * 0.5 + 127]).astype(np.uint8)
OUTLINE = np.array((255, 255, 0), np.uint8)
SAMPLE_SIDE = 512
SIDE_PER_STROKE = 900  # a large picture is seen shrunk, so its outlines are thicker


def middle_slice(labels: Array) -> Array:
    return labels[_middle(labels.shape)]


def _middle(shape: tuple[int, ...]) -> tuple[int | slice, ...]:
    """Along axis 0, unless the volume is flat along another."""
    axis = shape.index(1) if 1 in shape else 0
    return () if len(shape) == 2 else (*[slice(None)] * axis, shape[axis] // 2)


def as_rgb(image: Image) -> Array:
    """8-bit pictures stay as they are. Others are stretched; bands one by one. No data is black."""
    pixels = image.channels_last(image.data)[_middle(image.spatial_shape)]
    n_channels = pixels.shape[-1]
    pixels = pixels[..., : 3 if n_channels > 2 else 1]
    pixels = pixels[..., ::-1] if image.channel_order == "bgr" else pixels
    valid = np.asarray(np.isfinite(pixels).all(axis=-1))
    if image.mask is not None:
        valid &= middle_slice(image.mask)
    is_bands = image.channel_order == "bands" and n_channels > 1
    if pixels.dtype != np.uint8 or is_bands:
        pixels = _stretched(pixels, valid, is_bands)
    return np.asarray(np.broadcast_to(pixels, (*valid.shape, 3)) * valid[..., np.newaxis])


def _stretched(pixels: Array, valid: Array, one_by_one: bool) -> Array:
    step = max(min(valid.shape) // SAMPLE_SIDE, 1)
    sample = pixels[::step, ::step][valid[::step, ::step]].astype(np.float64)
    if not sample.size:
        sample = pixels[valid].astype(np.float64) if valid.any() else np.zeros((1, 1))
    least, low, high, most = np.percentile(sample, (0, 0.5, 99.5, 100), 0 if one_by_one else None)
    low, high = np.where(high > low, (low, high), (least, most))
    shares = (pixels - low) / np.where(high > low, high - low, 1)
    return np.asarray(np.rint(255 * np.nan_to_num(shares).clip(0, 1)), np.uint8)


def colored(labels: Array) -> Array:
    """Label 0 is black."""
    labels = middle_slice(_checks.label_image("labels", labels))
    return np.asarray(COLORS[(labels - 1) % len(COLORS)] * (labels != 0)[..., np.newaxis])


def tinted(rgb: Array, labels: Array) -> Array:
    blend = (0.35 * rgb + 0.65 * colored(labels)).astype(np.uint8)
    return np.where(middle_slice(labels)[..., np.newaxis] != 0, blend, rgb)


def in_mean_colors(rgb: Array, labels: Array) -> Array:
    return paint(middle_slice(labels), rgb)


def outlined(rgb: Array, labels: Array, color: Array = OUTLINE) -> Array:
    labels = middle_slice(labels)
    edges = np.zeros(labels.shape, bool)
    edges[:-1] = labels[:-1] != labels[1:]
    edges[:, :-1] |= labels[:, :-1] != labels[:, 1:]
    for _ in range(max(labels.shape) // SIDE_PER_STROKE):
        edges[1:] |= edges[:-1]
        edges[:, 1:] |= edges[:, :-1]
    result = rgb.copy()
    result[edges] = color
    return result
