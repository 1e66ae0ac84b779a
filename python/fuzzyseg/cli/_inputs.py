"""Finding the input files, and reading them as the options say."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._image.image import Image, as_lazy_image
from fuzzyseg._types import Array, Mask
from fuzzyseg.io import StoredImage, read_image
from fuzzyseg.io._paths import suffix_of
from fuzzyseg.io._read import READABLE_SUFFIXES, labels_in, read
from fuzzyseg.io._request import Request

IMAGE_KEYWORDS = ("spacing", "channel_order", "channel_weights", "value_range")


def is_folder(path: Path) -> bool:
    return path.is_dir() and suffix_of(path) != ".zarr"


def files_in(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the images that lie directly in it."""
    files: list[Path] = []
    for path in paths:
        found = _images_in(path) if is_folder(path) else [path]
        if not found:
            raise ValueError(f"the folder {path} holds no images")
        files += found
    return list(dict.fromkeys(files))


def _images_in(folder: Path) -> list[Path]:
    """In the same order everywhere: paths themselves compare without case on Windows."""
    return sorted(filter(_is_image, folder.iterdir()), key=lambda path: path.name)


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
        given = {name: getattr(self, name) for name in IMAGE_KEYWORDS if getattr(self, name)}
        checked = Image(image.data, channel_axis=image.channel_axis, **given)
        for name in given:
            setattr(image, name, getattr(checked, name))
        if self.nodata is not None:
            image.mask_value(self.nodata)
        if self.mask is not None:
            image = cast(StoredImage, as_lazy_image(image, self.nonzero(self.mask, image), "auto"))
        return image

    def nonzero(self, path: Path, like: StoredImage) -> Mask:
        image = self._beside(path, like)
        nonzero: Mask = (np.nan_to_num(image.channels_last(image.data)) != 0).any(axis=-1)
        return nonzero if image.mask is None else nonzero & image.mask

    def labels(self, path: Path, like: StoredImage) -> Array:
        return labels_in(self._beside(path, like))

    def _beside(self, path: Path, like: StoredImage) -> StoredImage:
        """A mask or labels that must lie on an image's pixels."""
        request = Request.checked(path, None, self.frame, self.chunks, self.max_bytes)
        image = read(replace(request, as_labels=True, as_volume=len(like.spatial_shape) == 3))
        _checks.has_shape(str(path), image.channels_last(image.data)[..., 0], like.spatial_shape)
        if image.transform and like.transform:
            height, width = like.spatial_shape
            corners = np.transpose([(0, 0, 1), (width, 0, 1), (0, height, 1)])
            ours, theirs = (np.reshape(of.transform, (3, 3)) for of in (image, like))
            if np.abs(np.linalg.solve(theirs, ours @ corners) - corners).max() > 0.5:
                raise ValueError(f"{path} lies elsewhere on the map")
        return image
