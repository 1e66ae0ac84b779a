"""An array and what is known about it."""

import copy
import math
import sys
from collections.abc import Sequence
from functools import partial
from typing import Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks
from fuzzyseg._types import Array, ChannelAxis, Mask


class Image:
    """An array plus what is known about it. Every image function takes one, or a plain array.

    Parameters
    ----------
    data : array of any real dtype, with two or three spatial axes. It is not copied.
        A Dask array stays lazy, for `fuzzyseg.dask`; other functions compute it.
    mask : array of the spatial shape, true where there is data.
        Pixels that `numpy.ma` masks, or that have a NaN, are left out as well.
    channel_axis : int, None or "auto"
        "auto" takes 2-D as grey, and 3-D with a last axis of at most 4 as channels-last.
        None means no channel axis, as in a grey volume.
    channel_order : "rgb", "bgr" or "bands"
        "bands" says that the channels are not colours.
    channel_weights : one factor a channel, or "standardize" to divide each by its deviation.
        The channels are then compared as they are. If `color_space` is forced to "lab" or "luv",
        the weights are for that space's three axes.
    value_range : (low, high)
        The range that the values could have. Its top is white, and automatic radii follow it.
    spacing : the size of a pixel along each spatial axis, in any unit.

    Examples
    --------
    >>> frame = np.zeros((48, 64, 3), np.uint8)
    >>> fs.Image(frame, channel_order="bgr").spatial_shape
    (48, 64)
    """

    bit_depth: int | None = None  # set by a reader, if the file has fewer bits than the dtype

    def __init__(
        self,
        data: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        channel_axis: ChannelAxis = "auto",
        channel_order: Literal["rgb", "bgr", "bands"] = "rgb",
        channel_weights: ArrayLike | Literal["standardize"] | None = None,
        value_range: Sequence[float] | None = None,
        spacing: Sequence[float] | None = None,
    ) -> None:
        _checks.one_of("channel_order", channel_order, ("rgb", "bgr", "bands"))
        self.data: Array = _checked_data(data)
        self.channel_axis: int | None = _resolve_axis(self.data.shape, channel_axis)
        self.channel_order = channel_order
        self.channel_weights = _checked_weights(channel_weights)
        self.value_range = _checked_range(value_range)
        self.spacing = _checked_spacing(spacing, len(self.spatial_shape))
        if not _checks.is_lazy(data):
            _check_size(self)
        self.mask: Mask | None = None
        self._start_mask(data, mask)

    @property
    def spatial_shape(self) -> tuple[int, ...]:
        """The shape without the channel axis, which is the shape of the labels."""
        return tuple(n for axis, n in enumerate(self.data.shape) if axis != self.channel_axis)

    def channels_last(self, array: Array) -> Array:
        """View an array of the data's shape as (*spatial_shape, channels)."""
        if self.channel_axis is None:
            return array[..., np.newaxis]
        others = [axis for axis in range(array.ndim) if axis != self.channel_axis]
        return array.transpose(*others, self.channel_axis)

    def with_data(self, data: ArrayLike, mask: ArrayLike | None = None) -> Self:
        """The same description for other pixels with the same axes, such as the next frame's."""
        image = copy.copy(self)
        image.data = _checked_data(data)
        if image.data.ndim != self.data.ndim or 0 in image.data.shape:
            raise ValueError(
                f"data must have {self.data.ndim} dimensions and not be empty, "
                f"got shape {image.data.shape}"
            )
        image._start_mask(data, mask)
        return image

    def __repr__(self) -> str:
        return (
            f"<Image {self.data.shape} {self.data.dtype}, channel_axis={self.channel_axis}"
            f"{'' if self.mask is None else ', masked'}>"
        )

    def _start_mask(self, data: object, mask: ArrayLike | None) -> None:
        hidden = _checks.hidden_entries(data)
        self.mask = None if hidden is None else ~np.any(self.channels_last(hidden), -1)
        self._restrict(mask)

    def _restrict(self, mask: ArrayLike | None) -> None:
        if mask is None:
            return
        if _checks.is_lazy(mask):
            lazy = _checks.lazy_array("mask", mask)
            _checks.has_shape("mask", lazy, self.spatial_shape)
            valid = lazy.map_blocks(partial(_checks.boolean_image, "mask"), dtype=bool)
        else:
            valid = _checks.boolean_image("mask", mask, self.spatial_shape)
        self.mask = valid if self.mask is None else self.mask & valid


ImageLike: TypeAlias = Image | ArrayLike


def as_image(image: ImageLike, mask: ArrayLike | None, channel_axis: ChannelAxis) -> Image:
    """The arguments of an image function as one `Image`, in memory."""
    source = as_lazy_image(image, mask, channel_axis)
    _check_size(source)
    if not (_checks.is_lazy(source.data) or _checks.is_lazy(source.mask)):
        return source
    return source.with_data(*sys.modules["dask"].compute(source.data, source.mask))


def as_lazy_image(image: ImageLike, mask: ArrayLike | None, channel_axis: ChannelAxis) -> Image:
    if not isinstance(image, Image):
        return Image(image, mask=mask, channel_axis=channel_axis)
    if (
        not _checks.is_auto(channel_axis)
        and _resolve_axis(image.data.shape, channel_axis) != image.channel_axis
    ):
        raise ValueError(
            f"channel_axis must match the Image's, {image.channel_axis}, got {channel_axis}"
        )
    image = copy.copy(image)
    image._restrict(mask)
    return image


def _checked_data(data: ArrayLike) -> Array:
    check = _checks.lazy_array if _checks.is_lazy(data) else _checks.real_array
    return check("image", data)


def _check_size(image: Image) -> None:
    if math.prod(image.spatial_shape) > _checks.MAX_PIXELS:
        raise ValueError(
            f"image must have at most {_checks.MAX_PIXELS} pixels, got shape {image.data.shape}; "
            "fuzzyseg.dask takes more"
        )


def _resolve_axis(shape: tuple[int, ...], channel_axis: ChannelAxis) -> int | None:
    ndim = len(shape)
    if not 2 <= ndim <= 4:
        raise ValueError(f"image must have 2 to 4 dimensions, got shape {shape}")
    if 0 in shape:
        raise ValueError(f"image must not be empty, got shape {shape}")
    if _checks.is_auto(channel_axis):
        if ndim == 2 or (ndim == 3 and shape[-1] <= 4):
            return None if ndim == 2 else 2
        raise ValueError(
            f"an image of shape {shape} is ambiguous: pass its channel_axis, "
            "or channel_axis=None for a volume"
        )
    if ndim - (channel_axis is not None) not in (2, 3):
        raise ValueError(
            f"image must have 2 or 3 spatial dimensions, got shape {shape} "
            f"with channel_axis={channel_axis}"
        )
    if channel_axis is None:
        return None
    return _checks.integer("channel_axis", channel_axis, -ndim, ndim - 1) % ndim


def _checked_weights(weights: object) -> tuple[float, ...] | Literal["standardize"] | None:
    if weights is None:
        return None
    if isinstance(weights, str):
        _checks.one_of("channel_weights", weights, ("standardize",))
        return "standardize"
    array = _checks.finite_array("channel_weights", weights)
    if array.ndim != 1 or (array < 0).any() or not array.any():
        raise ValueError(
            f"channel_weights must be a list of numbers, 0 or more and not all 0, got {weights!r}"
        )
    return tuple(map(float, array))


def _checked_range(value_range: Sequence[float] | None) -> tuple[float, float] | None:
    if value_range is None:
        return None
    array = _checks.finite_array("value_range", value_range)
    if array.shape != (2,) or not array[0] < array[1]:
        raise ValueError(f"value_range must be (low, high) with low < high, got {value_range!r}")
    return float(array[0]), float(array[1])


def _checked_spacing(spacing: Sequence[float] | None, ndim: int) -> tuple[float, ...] | None:
    if spacing is None:
        return None
    array = _checks.finite_array("spacing", spacing)
    if array.shape != (ndim,) or not array.min() > float(array.max()) / 1e6:
        raise ValueError(
            f"spacing must be {ndim} positive numbers within a factor of a million, got {spacing!r}"
        )
    return tuple(map(float, array))
