"""An image that knows its file and its place in the world."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg._image import Image
from fuzzyseg._types import Array, Floats
from fuzzyseg.io._colors import full_scale


class Band(NamedTuple):
    """What a band's numbers mean: `scale` times the number plus `offset`, in `unit`."""

    scale: float = 1.0
    offset: float = 0.0
    unit: str | None = None
    description: str | None = None


class StoredImage(Image):
    """What `read_image` returns. Pass it as `like` to give an output the same place.

    Attributes
    ----------
    path : the file.
    crs, transform, gcps, rpcs : a GeoTIFF's georeferencing, as rasterio gives it, or None.
    nodata : the value that stands for no data, or None.
    bands : each band's `scale`, `offset`, `unit` and `description`, or None. They are not applied.
    alpha : each pixel's opacity, or None.
    affine, header : a NIfTI file's, as nibabel gives them, or None.
    """

    path: Path
    crs: Any = None
    transform: Any = None
    gcps: Any = None
    rpcs: Any = None
    nodata: float | None = None
    bands: list[Band] | None = None
    alpha: Array | None = None
    affine: Floats | None = None
    header: Any = None

    def with_data(self, data: ArrayLike, mask: ArrayLike | None = None) -> Self:
        """As for an `Image`. Pixels of another shape or dtype lose `bands` and `alpha`."""
        image = super().with_data(data, mask)
        if not is_alike(image, self):
            image.bands = image.alpha = None
        return image

    def mask_value(self, nodata: float) -> None:
        """Leave out the pixels that have this value in any band.

        In an unsigned colour picture all three must have it, since pure blue has no red.
        """
        dtype = self.data.dtype
        with np.errstate(all="ignore"):
            stored = np.array(nodata).astype(dtype)
        if dtype.kind != "f" and stored != nodata:  # no pixel can have it
            return
        if self.nodata is None:
            self.nodata = nodata
        if not np.isnan(nodata):
            self._restrict(_has_data(self, stored))


def is_alike(image: Image, like: Image) -> bool:
    """Whether its numbers can be taken to mean what those of `like` do."""
    return (like.data.shape, like.data.dtype) == (image.data.shape, image.data.dtype)


def take_alpha(image: StoredImage, alpha: Array) -> None:
    """Leave out the transparent pixels, and keep the grades for writing."""
    if not (alpha > 0).all():
        image._restrict(alpha > 0)
    if (alpha != full_scale(alpha.dtype)).any():
        image.alpha = alpha


def _has_data(image: Image, nodata: Any) -> Any:
    differs = image.channels_last(image.data) != nodata
    is_color = image.channel_order != "bands" and image.data.dtype.kind in "bu"
    return differs.any(axis=-1) if is_color else differs.all(axis=-1)


def marked(image: Image, nodata: float) -> Image:
    """With the value just where the mask is false. Data that has it moves by the least step."""
    if image.mask is None or image.data.dtype == bool:
        return image
    dtype, data = image.data.dtype, image.data
    value = np.array(nodata).astype(dtype)
    inwards = np.array(-1 if nodata > 0 else 1)
    beside = (
        np.nextafter(value, dtype.type(0 if nodata else 1))
        if dtype.kind == "f"
        else value + inwards
    )
    spread = (
        (slice(None),) * image.channel_axis + (None,) if image.channel_axis is not None else ...
    )
    lost = ~_has_data(image, value)[spread]
    data = np.where(lost & (data == value), np.asarray(beside, dtype), data)
    # Pixels that are marked already keep their other bands.
    hidden = ~image.mask[spread]
    return image.with_data(np.where(hidden, np.where(lost, image.data, value), data), image.mask)


def checked_like(like: object) -> Image | None:
    if not isinstance(like, Image | None):
        raise TypeError(f"like must be an Image, as read_image gives, got {type(like).__name__}")
    return like


def georeferenced(image: Image | None) -> StoredImage | None:
    """The image, if it has a place on a map."""
    if isinstance(image, StoredImage) and any((image.crs, image.transform, image.gcps, image.rpcs)):
        return image
    return None
