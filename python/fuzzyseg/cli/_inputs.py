"""Finding the input files, and reading them as the options say."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._image import Image
from fuzzyseg._types import Mask
from fuzzyseg.io import StoredImage, read_image
from fuzzyseg.io._drafts import is_zarr, suffix_of
from fuzzyseg.io._read import READABLE_SUFFIXES

DESCRIPTION = ("spacing", "channel_order", "channel_weights", "value_range")


def is_folder(path: Path) -> bool:
    return path.is_dir() and not is_zarr(path)


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the images that lie directly in it."""
    files: list[Path] = []
    for path in paths:
        found = sorted(filter(_is_image, path.iterdir())) if is_folder(path) else [path]
        if not found:
            raise ValueError(f"the folder {path} holds no images")
        files += found
    return list(dict.fromkeys(files))


def _is_image(path: Path) -> bool:
    return suffix_of(path) in READABLE_SUFFIXES and not (path.name[0] == "." or is_folder(path))


@dataclass(frozen=True)
class Reading:
    nodata: float | None
    mask: Path | None
    axes: str | None
    frame: int | None
    spacing: Any
    channel_order: Any
    channel_weights: Any
    value_range: Any
    max_bytes: int
    chunks: int | None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        return cls(*(options.pop(field.name, None) for field in fields(cls)))

    def image(self, path: Path) -> StoredImage:
        image = read_image(
            path, axes=self.axes, frame=self.frame, chunks=self.chunks, max_bytes=self.max_bytes
        )
        given = {name: getattr(self, name) for name in DESCRIPTION if getattr(self, name)}
        checked = Image(image.data, channel_axis=image.channel_axis, **given)
        for name in given:
            setattr(image, name, getattr(checked, name))
        if self.nodata is not None:
            image.mask_value(self.nodata)
        if self.mask is not None:
            valid = self.nonzero(self.mask, image)
            image = image.with_data(image.data, valid if image.mask is None else valid & image.mask)
        return image

    def nonzero(self, path: Path, like: Image) -> Mask:
        image = read_image(path, axes=axes_like(like), chunks=self.chunks, max_bytes=self.max_bytes)
        _checks.has_shape(str(path), image.channels_last(image.data)[..., 0], like.spatial_shape)
        nonzero: Mask = (np.nan_to_num(image.channels_last(image.data)) != 0).any(axis=-1)
        return nonzero if image.mask is None else nonzero & image.mask


def axes_like(image: Image) -> str | None:
    """A volume's mask or labels are a volume, whatever their file says."""
    return "ZYX" if len(image.spatial_shape) == 3 else None
