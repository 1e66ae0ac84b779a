"""Writing labels and images, in the format that the name says."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._image import Image, ImageLike
from fuzzyseg._types import Array
from fuzzyseg.io import _arrays, _geotiff, _nifti, _picture, _tiff
from fuzzyseg.io._colors import full_scale
from fuzzyseg.io._drafts import drafted
from fuzzyseg.io._stored import StoredImage, checked_like, georeferenced, marked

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
        streams = _checks.is_lazy(labels) and draft.suffix in (".tif", ".tiff", ".zarr")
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
    transparency where the format has one. A format that cannot hold the values is refused.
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
    is_tagged = draft.suffix == ".zarr" or (draft.suffix[:4] == ".tif" and georeferenced(like))
    if not is_labels and is_tagged and isinstance(like, StoredImage):
        is_alike = (like.data.shape, like.data.dtype) == (image.data.shape, image.data.dtype)
        if is_alike and like.nodata is not None:
            nodata, image = like.nodata, marked(image, like.nodata)
    if draft.suffix == ".npy":
        np.save(draft, image.data)
    elif draft.suffix == ".zarr":
        _arrays.write_zarr(draft, image, like, nodata)
    elif draft.suffix in (".nii", ".gz"):
        _nifti.write(draft, np.asarray(image.channels_last(image.data)), like, is_labels)
    elif draft.suffix in PICTURE_SUFFIXES:
        _picture.check(draft.suffix, image)
        _picture.write(draft, np.asarray(_as_picture(image, image.mask is not None)))
    else:
        _write_tiff(draft, image, like, nodata)


def _write_tiff(draft: Path, image: Image, like: Image | None, nodata: float | None) -> None:
    scene = georeferenced(like)
    has_alpha = image.mask is not None and nodata is None
    pixels = _as_picture(image, has_alpha)
    if _checks.is_lazy(pixels):
        pixels = _arrays.spill(draft.with_name("chunks.zarr"), pixels)
    spacing = like.spacing if like is not None and scene is None else None
    _tiff.write(draft, pixels, _is_color(image), has_alpha, spacing)
    if scene is not None:
        _geotiff.georeference(draft, scene, nodata)


def _is_color(image: Image) -> bool:
    return image.channel_order != "bands" and image.channels_last(image.data).shape[-1] in (3, 4)


def _as_picture(image: Image, with_alpha: bool) -> Any:
    """Channels last and red first, and then the mask as alpha."""
    pixels = image.channels_last(image.data)
    if image.channel_order == "bgr" and _is_color(image):
        pixels = pixels[..., [2, 1, 0, 3][: pixels.shape[-1]]]
    if image.mask is None or not with_alpha:
        return pixels
    alpha = image.mask.astype(pixels.dtype) * pixels.dtype.type(full_scale(pixels.dtype))
    return np.concatenate([pixels, alpha[..., np.newaxis]], axis=-1)
