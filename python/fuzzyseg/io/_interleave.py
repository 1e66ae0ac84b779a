"""An image's pixels as PNG, JPEG and TIFF store them. Dask arrays stay lazy."""

from typing import Any

import numpy as np

from fuzzyseg._image import Image
from fuzzyseg._types import Array
from fuzzyseg.io._colors import full_scale, like_stored
from fuzzyseg.io._stored import StoredImage


def is_color(image: Image) -> bool:
    return image.channel_order != "bands" and image.channels_last(image.data).shape[-1] in (3, 4)


def is_bgr(image: Image) -> bool:
    return image.channel_order == "bgr" and is_color(image)


def interleaved(image: Image, alpha: Array | None) -> Any:
    """Channels last and red first, and then the alpha."""
    pixels = image.channels_last(image.data)
    if is_bgr(image):
        pixels = pixels[..., [2, 1, 0, 3][: pixels.shape[-1]]]
    return pixels if alpha is None else np.concatenate([pixels, alpha[..., np.newaxis]], axis=-1)


def alpha_of(image: Image) -> Array | None:
    """Zero just where the mask is false. Elsewhere the file's grades, if they fit these pixels."""
    dtype = image.data.dtype
    opaque = dtype.type(full_scale(dtype))
    grades = image.alpha if isinstance(image, StoredImage) else None
    if grades is None or (grades.shape, grades.dtype) != (image.spatial_shape, dtype):
        return None if image.mask is None else image.mask.astype(dtype) * opaque
    grades = np.where(grades > 0, grades, opaque)
    return grades if image.mask is None else grades * image.mask


def at_full_depth(pixels: Any, image: Image) -> Any:
    """A viewer takes the dtype's top for white, so 12 bits are stretched to 16."""
    if image.bit_depth is None or pixels.dtype.kind != "u":
        return pixels
    white = 2**image.bit_depth - 1
    if pixels.dtype != np.min_scalar_type(white) or image.data.max() > white:  # scaled already
        return pixels
    return like_stored(pixels * (full_scale(pixels.dtype) / white), pixels.dtype)
