"""Noticing a border of no data that the caller has not masked."""

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._image import Prepared
from fuzzyseg._types import Array

PADDING_SHARE = 0.3


class PaddingWarning(UserWarning):
    """It carries the value, so that the command line can give advice in its own terms."""

    def __init__(self, pixel: Array, share: float, channel_axis: int | None) -> None:
        super().__init__(pixel, share, channel_axis)
        self.value = pixel.tolist() if len(set(pixel)) > 1 else pixel[0]
        self.share, self.channel_axis = share, channel_axis

    def __str__(self) -> str:
        if self.channel_axis is None:
            return self.advising(f"mask=image != {self.value}")
        pixels = f"np.moveaxis(image, {self.channel_axis}, -1)"
        return self.advising(f"mask=({pixels} != {self.value}).any(axis=-1)")

    def advising(self, argument: str) -> str:
        return (
            f"one value fills the border and {self.share:.0%} of the image, and will be a class. "
            f"If it is no data, pass {argument}"
        )


def warn_of_padding(prepared: Prepared, count: int) -> None:
    """One exact value all around and over much of the frame, beside varied ones, is no data."""
    image = prepared.image
    pixels = image.channels_last(image.data)
    if image.mask is not None or min(image.spatial_shape) < 8:
        return
    value = pixels[(0,) * (pixels.ndim - 1)]
    axes = range(pixels.ndim - 1)
    faces = [np.moveaxis(pixels, axis, 0)[end] for axis in axes for end in (0, -1)]
    # A scan may be cut off at one end, and a scene may touch the frame.
    if np.mean([(face == value).all(axis=-1).mean() for face in faces]) < 0.9:
        return
    sample = pixels[tuple(slice(None, None, length // 40 + 1) for length in image.spatial_shape)]
    same = (sample == value).all(axis=-1)
    if same.mean() >= PADDING_SHARE and len(np.unique(sample[~same])) > 2 * count * len(value):
        _checks.warn(PaddingWarning(value, same.mean(), image.channel_axis))
