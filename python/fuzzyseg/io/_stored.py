"""An image that knows its file and its place in the world."""

from pathlib import Path
from typing import Any

import numpy as np

from fuzzyseg._image import Image
from fuzzyseg._types import Floats


class StoredImage(Image):
    """What `read_image` returns. Pass it as `like` to give an output the same place.

    Attributes
    ----------
    path : the file.
    crs, transform, gcps, rpcs : a GeoTIFF's georeferencing, as rasterio gives it, or None.
    nodata : the value that stands for no data, or None.
    affine, header : a NIfTI file's, as nibabel gives them, or None.
    """

    path: Path
    crs: Any = None
    transform: Any = None
    gcps: Any = None
    rpcs: Any = None
    nodata: float | None = None
    affine: Floats | None = None
    header: Any = None

    def mask_value(self, nodata: float) -> None:
        """Leave out the pixels that have this value in any band.

        In an unsigned colour picture all three must have it, since pure blue has no red.
        """
        self.nodata = nodata
        pixels = self.channels_last(self.data)
        if np.isnan(nodata):
            return
        with np.errstate(over="ignore"):
            differs = pixels != (pixels.dtype.type(nodata) if pixels.dtype.kind == "f" else nodata)
        is_color = self.channel_order != "bands" and pixels.dtype.kind in "bu"
        self._restrict(differs.any(axis=-1) if is_color else differs.all(axis=-1))


def georeferenced(image: Image | None) -> StoredImage | None:
    """The image, if it has a place on a map."""
    if isinstance(image, StoredImage) and any((image.crs, image.transform, image.gcps, image.rpcs)):
        return image
    return None
