"""Medical volumes, through nibabel. Their axes stay as it gives them: x, y, z."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fuzzyseg._extras import extra
from fuzzyseg._image import Image
from fuzzyseg._types import Array
from fuzzyseg.io._paths import aliased, suffix_of
from fuzzyseg.io._request import Request
from fuzzyseg.io._stored import StoredImage


def _nibabel() -> Any:
    with extra("medical", "NIfTI"):
        import nibabel
    return nibabel


def read(request: Request) -> StoredImage:
    suffix = suffix_of(request.path)
    if not request.path.name.endswith((suffix, suffix.upper())):
        with aliased(request.path, "volume" + suffix) as path:
            return read(replace(request, path=path))
    volume = _nibabel().load(request.path, mmap=False)
    shape, dtype = volume.shape, volume.get_data_dtype()
    layout = request.layout(shape, "XYZTCQQ"[: len(shape)], keep_flat=True)
    request.admit(shape, dtype.itemsize)
    data, channel_axis = layout.apply(np.asarray(volume.dataobj))
    if dtype.names:
        data, channel_axis = np.stack([data[color] for color in "RGB"], axis=-1), -1
    image = StoredImage(
        data,
        channel_axis=channel_axis,
        channel_order="rgb" if dtype.names else "bands",
        spacing=volume.header.get_zooms()[: len(layout.spatial_axes)],
    )
    image.affine, image.header = volume.affine, volume.header
    return image


def write(path: Path, pixels: Array, like: Image | None, is_labels: bool) -> None:
    """From channels last. Of the header of `like`, only the geometry is carried over."""
    nibabel = _nibabel()
    *grid, n_channels = pixels.shape
    shape = grid if n_channels == 1 else [*grid, *[1] * (4 - len(grid)), n_channels]
    widened = {"bool": np.uint8, "float16": np.float32}.get(pixels.dtype.name, pixels.dtype)
    data = pixels.reshape(shape).astype(widened, copy=False)
    header = like.header if isinstance(like, StoredImage) else None
    is_wide = max(shape) >= 2**15 or isinstance(header, nibabel.Nifti2Header)
    spacing = [*((like and like.spacing) or ()), 1, 1, 1][:3]
    volume = (nibabel.Nifti2Image if is_wide else nibabel.Nifti1Image)(
        data, np.diag([*spacing, 1]), dtype=data.dtype
    )
    if header is not None:
        volume.set_qform(*header.get_qform(coded=True))
        volume.set_sform(*header.get_sform(coded=True))
        volume.header.set_xyzt_units(header.get_xyzt_units()[0])
    volume.header.set_intent("label" if is_labels else "vector" if n_channels > 1 else "none")
    nibabel.save(volume, path)
