"""Writing labels and images, in the format that the name says."""

from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._image import Image, ImageLike
from fuzzyseg._types import Array
from fuzzyseg.io import _arrays, _geotiff, _nifti, _picture, _tiff
from fuzzyseg.io._drafts import drafted
from fuzzyseg.io._interleave import alpha_of, at_full_depth, interleaved, is_bgr, is_color
from fuzzyseg.io._paths import TIFF_SUFFIXES
from fuzzyseg.io._stored import Band, StoredImage, checked_like, georeferenced, is_alike, marked

LABEL_SUFFIXES = (".png", ".tif", ".tiff", ".nii", ".nii.gz", ".npy", ".zarr")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
IMAGE_SUFFIXES = (*LABEL_SUFFIXES, ".jpg", ".jpeg")


def write_labels(
    path: str | PathLike[str],
    labels: ArrayLike,
    *,
    like: Image | None = None,
    overwrite: bool = False,
) -> None:
    """Write labels, in a type that holds them all. The file appears whole or not at all.

    Parameters
    ----------
    path : ends in .png (pictures of up to 65,535 labels), .tif, .nii, .nii.gz, .npy or .zarr.
    labels : 2-D or 3-D, and not negative. A Dask array is streamed to Zarr, or if 2-D to TIFF.
    like : the image that was segmented. TIFF and Zarr take its georeferencing, and NIfTI its
        affine. Its own file is never replaced.
    overwrite : replace an existing file, which is otherwise an error.
    """
    with drafted(Path(path), LABEL_SUFFIXES, overwrite, checked_like(like)) as draft:
        streams = _checks.is_lazy(labels) and draft.suffix in (*TIFF_SUFFIXES, ".zarr")
        array = _checks.lazy_array("labels", labels) if streams else _narrowest(labels)
        if array.dtype.kind not in "biu":
            raise TypeError(f"labels must be integers, got {array.dtype}")
        if array.ndim not in (2, 3):
            raise ValueError(f"labels must have 2 or 3 dimensions, got shape {array.shape}")
        _checks.has_shape("labels", array, like.spatial_shape if like else None)
        if draft.suffix == ".png" and (array.ndim == 3 or array.itemsize > 2):
            raise ValueError(
                f"PNG holds 2-D labels up to 65535, got shape {array.shape} and maximum "
                f"{array.max()}: use .tif"
            )
        _write(draft, Image(array, channel_axis=None), like, is_labels=True)


def write_image(
    path: str | PathLike[str],
    image: ImageLike,
    *,
    like: Image | None = None,
    overwrite: bool = False,
) -> None:
    """Write an image, such as a filtered one, to a format of `write_labels` or to .jpg.

    An array of the shape of `like` also takes its axes and its mask, which becomes nodata or
    transparency where the format has one. If it has the same dtype too, it takes the grades of
    transparency and the bands' scales. A format that cannot hold the values is refused.
    """
    like = checked_like(like)
    if isinstance(image, Image):
        source, like = image, like or image
    elif like is not None and np.shape(image) == like.data.shape:
        source = like.with_data(image, like.mask)
    else:
        source = Image(image)
    if like is not None and like.spatial_shape != source.spatial_shape:
        raise ValueError(f"image must cover {like.spatial_shape}, got shape {source.data.shape}")
    with drafted(Path(path), IMAGE_SUFFIXES, overwrite, like) as draft:
        _write(draft, source, like, is_labels=False)


def _narrowest(labels: ArrayLike) -> Array:
    array = _checks.label_image("labels", labels)
    if array.min() < 0:
        raise ValueError(f"labels must not be negative, got {array.min()}")
    return array.astype(np.min_scalar_type(int(array.max())))


def _write(draft: Path, image: Image, like: Image | None, is_labels: bool) -> None:
    nodata: float | None = 0 if is_labels else None
    original = like if isinstance(like, StoredImage) and is_alike(image, like) else None
    bands = None if is_labels or original is None else original.bands
    has_tags = draft.suffix == ".zarr" or (draft.suffix in TIFF_SUFFIXES and georeferenced(like))
    if has_tags and not is_labels:
        nodata = None if original is None else original.nodata
        if nodata is None and image.mask is not None and image.data.dtype.kind == "f":
            nodata = np.nan
        if nodata is not None:
            image = marked(image, nodata)
    if draft.suffix == ".npy":
        np.save(draft, image.data)
    elif draft.suffix == ".zarr":
        _arrays.write_zarr(draft, image, like, nodata, bands)
    elif draft.suffix in (".nii", ".gz"):
        _nifti.write(draft, np.asarray(image.channels_last(image.data)), like, is_labels)
    elif draft.suffix in PICTURE_SUFFIXES:
        _picture.check(draft.suffix, image)
        pixels = interleaved(image, alpha_of(image) if draft.suffix == ".png" else None)
        _picture.write(draft, np.asarray(at_full_depth(pixels, image)))
    else:
        _write_tiff(draft, image, like, nodata, bands)


def _write_tiff(
    draft: Path, image: Image, like: Image | None, nodata: float | None, bands: list[Band] | None
) -> None:
    scene = georeferenced(like)
    alpha = alpha_of(image) if nodata is None else None
    pixels = interleaved(image, alpha)
    if scene is None and bands is None:  # measurements keep their numbers
        pixels = at_full_depth(pixels, image)
    if _checks.is_lazy(pixels):
        pixels = _arrays.spill(draft.with_name("chunks.zarr"), pixels)
    spacing = like.spacing if like is not None and scene is None else None
    _tiff.write(draft, pixels, is_color(image), alpha is not None, spacing)
    if scene is not None:
        _geotiff.georeference(draft, scene, nodata)
    if bands is not None:
        _geotiff.describe(draft, bands[2::-1] + bands[3:] if is_bgr(image) else bands)
