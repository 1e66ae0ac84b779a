"""Mean-shift settings that hold for a whole stream."""

from typing import TypedDict

from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import ImageLike, as_image, measure_scale, prepare
from fuzzyseg._regions.mean_shift import automatic_radius
from fuzzyseg._types import ChannelAxis, ColorSpace


class Settings(TypedDict):
    color_space: ColorSpace
    range_radius: float


def pin_settings(
    image: ImageLike,
    *,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
) -> Settings:
    """What mean shift would choose for this frame, as keywords that hold for all frames.

    A frame that happens to be grey does not make a colour stream grey. Give frames of other types
    than uint8 and uint16 a `value_range`, or each one's maximum decides what white is.

    Examples
    --------
    >>> frame = np.random.default_rng(0).integers(0, 255, (40, 60, 3), np.uint8)
    >>> settings = fs.pin_settings(frame)
    >>> settings["color_space"], fs.mean_shift(frame, **settings).shape
    ('lab', (40, 60))
    """
    source = as_image(image, mask, channel_axis)
    # Any radius selects the units that an explicit one is in.
    prepared = prepare(source, color_space, None, 1)
    if prepared.recipe.copies:
        color_space = "raw" if source.channel_order == "bands" else "lab"
        prepared = prepare(source, color_space, None, 1)
    elif color_space == "auto":
        color_space = "raw" if prepared.recipe.space is _core.ColorSpace.raw else "lab"
    if all(low == high for low, high in prepared.survey.extremes):
        _checks.warn("the frame is blank, so its settings will not suit the others")
    radius = automatic_radius(measure_scale(prepared)) / prepared.recipe.unit
    return {"color_space": color_space, "range_radius": radius}
