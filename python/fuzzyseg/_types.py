"""Type aliases that the whole package shares."""

from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypedDict, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from numpy.random import Generator

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Labels: TypeAlias = NDArray[np.int32]
Mask: TypeAlias = NDArray[np.bool_]

Auto: TypeAlias = Literal["auto"]
ChannelAxis: TypeAlias = int | Auto | None
ColorSpace: TypeAlias = Literal["auto", "lab", "luv", "raw"]
Rng: TypeAlias = "int | Generator | None"


@runtime_checkable
class Fitted(Protocol):
    """An earlier result."""

    @property
    def centers(self) -> Floats: ...


Init: TypeAlias = ArrayLike | Fitted | Auto


class ImageOptions(TypedDict, total=False):
    """The keywords that every image function takes, for use in overloads."""

    mask: ArrayLike | None
    channel_axis: ChannelAxis
    color_space: ColorSpace
    n_threads: int | None
