"""What the caller wants from a file: which axes mean what, which frame, and how much at most."""

import math
import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fuzzyseg import _checks
from fuzzyseg._types import Array

SPACE, CHANNELS = "ZYX", "CS"
CHUNKS_ADVICE = " or pass `chunks`"


class Layout(NamedTuple):
    """How the stored axes become an image's."""

    selection: tuple[int | slice, ...]
    axes: str  # those that the selection keeps

    @property
    def spatial_axes(self) -> str:
        return "".join(axis for axis in self.axes if axis in SPACE)

    def apply(self, array: Array) -> tuple[Array, int | None]:
        """The data and its channel axis."""
        array = array[self.selection]
        channels = [place for place, axis in enumerate(self.axes) if axis in CHANNELS]
        if len(channels) < 2:
            return array, channels[0] if channels else None
        array = np.moveaxis(array, channels, (-2, -1))
        return array.reshape(*array.shape[:-2], -1), array.ndim - 2


@dataclass(frozen=True)
class Request:
    path: Path
    axes: str | None
    frame: int | None
    chunks: int | None
    max_bytes: int
    as_labels: bool = False  # the stored numbers count, and not how they are shown
    as_volume: bool = False  # three stored axes are space, whatever the file says

    @classmethod
    def checked(
        cls, path: str | PathLike[str], axes: object, frame: object, chunks: object, max_bytes: int
    ) -> "Request":
        if not isinstance(axes, str | None):
            raise TypeError(f"axes must be a string such as 'ZYX', got {axes!r}")
        return cls(
            Path(path),
            axes and axes.upper(),
            None if frame is None else _checks.integer("frame", frame, 0),
            None if chunks is None else _checks.integer("chunks", chunks),
            _checks.integer("max_bytes", max_bytes, 1, 2**63),
        )

    def axes_for(self, shape: tuple[int, ...], stored_axes: str) -> str:
        return self.axes or (SPACE if self.as_volume and len(shape) == 3 else stored_axes)

    def admit(self, shape: tuple[int, ...], itemsize: int, *, can_stream: bool = False) -> None:
        """Call this before decoding a whole array."""
        size = math.prod(shape) * itemsize
        if size > self.max_bytes:
            raise ValueError(
                f"it claims a shape of {shape}, which is {size:,} bytes and over the limit of "
                f"{self.max_bytes:,}; if that is right, raise `max_bytes`"
                + (CHUNKS_ADVICE if can_stream and not self.as_labels else "")
            )

    def frame_among(self, count: int) -> int:
        if self.as_labels and count == 1:  # one mask serves every frame
            return 0
        return _checks.integer("`frame`", self.frame or 0, 0, count - 1)

    def layout(self, shape: tuple[int, ...], stored_axes: str, keep_flat: bool = False) -> Layout:
        """Letters are tifffile's. An axis of anything but space or channels needs a frame.

        A volume of one slice is a picture, unless `keep_flat`.
        """
        axes = self.axes_for(shape, stored_axes)
        if len(axes) != len(shape):
            raise ValueError(f"`axes` must have a letter for each of {shape}, got {self.axes!r}")
        others = [i for i, axis in enumerate(axes) if axis not in SPACE + CHANNELS and shape[i] > 1]
        if len(others) > 1 or (others and self.frame is None):
            shown = re.sub("[IQ]", "?", axes)  # tifffile's letters for axes without a name
            raise ValueError(
                f"it is a stack of shape {shape} whose axes {shown} are ambiguous: name them with "
                "`axes` (Z for depth, C for channels, T for time), or pick one `frame`"
            )
        frame = self.frame_among(shape[others[0]] if others else 1)
        always = SPACE if keep_flat or self.axes or self.as_volume else "YX"
        kept = [
            axis in SPACE + CHANNELS and (length > 1 or axis in always)
            for axis, length in zip(axes, shape, strict=True)
        ]
        return Layout(
            tuple(slice(None) if keep else frame * (i in others) for i, keep in enumerate(kept)),
            "".join(axis for axis, keep in zip(axes, kept, strict=True) if keep),
        )
