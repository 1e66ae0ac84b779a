"""Results on matplotlib axes. It needs the `plot` extra.

Each function draws on the axes that it is given, or on new ones, and returns them. A volume shows
its middle slice along axis 0.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _render
from fuzzyseg._extras import extra
from fuzzyseg._image import Image, ImageLike, as_image
from fuzzyseg._measure import checked_labels, image_for
from fuzzyseg._objects import EllipseObjects, MergedObjects, RingObjects, SplitObjects
from fuzzyseg._pixels import FuzzyClasses
from fuzzyseg._types import Array
from fuzzyseg.cluster import EllipseClustering, RingClustering

with extra("plot", "fuzzyseg.plot"):
    from matplotlib.axes import Axes
    from matplotlib.patches import Ellipse

__all__ = ["fcre_stages", "labels", "memberships", "shapes"]

Shaped: TypeAlias = RingClustering | EllipseClustering | RingObjects | EllipseObjects | SplitObjects
_STYLES = {"outline": _render.outlined, "tint": _render.tinted, "mean": _render.in_mean_colors}
_PANELS_A_ROW = 5


def labels(
    labels: ArrayLike,
    image: ImageLike | None = None,
    *,
    style: Literal["outline", "tint", "mean"] = "outline",
    ax: Axes | None = None,
) -> Axes:
    """Draw labels in distinct colours, or on their image as outlines, tints or mean colours."""
    _checks.one_of("style", style, tuple(_STYLES))
    array = checked_labels(labels)
    if image is None:
        return _show(_one(ax), _render.colored(array), None)
    source = image_for(array, image, None, "auto")
    return _show(_one(ax), _STYLES[style](_render.as_rgb(source), array), source)


def memberships(
    result: FuzzyClasses | ArrayLike, *, axes: Sequence[Axes] | None = None
) -> list[Axes]:
    """Draw one panel for each class of `fcm`'s full output, or of its memberships."""
    shares = _checks.real_array("memberships", getattr(result, "memberships", result))
    if shares.ndim not in (3, 4):
        raise ValueError(f"memberships must be images with the classes last, got {shares.shape}")
    panels = _several(axes, shares.shape[-1])
    for index, ax in enumerate(panels):
        ax.imshow(_render.middle_slice(shares[..., index]), "magma", vmin=0, vmax=1)
        ax.set_title(f"Class {index + 1}")
        ax.set_axis_off()
    return panels


def shapes(
    result: Shaped,
    image: ImageLike | None = None,
    *,
    points: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw fitted rings or ellipses, over their image or their `points` if those are given.

    Axis 0 runs down, as in a picture. Only for a point set without an image does it run across.
    """
    if not isinstance(result, Shaped):
        raise TypeError(f"result must be a full output with shapes, got {type(result).__name__}")
    if result.centers.shape[1] != 2:
        raise ValueError(f"shapes must have 2 dimensions, got {result.centers.shape[1]}")
    ax, is_picture = _one(ax), image is not None or result.labels.ndim == 2
    across = slice(None, None, -1 if is_picture else 1)
    if image is not None:
        source = as_image(image, None, "auto")
        _show(ax, _render.as_rgb(source), source)
    elif is_picture:
        ax.yaxis.set_inverted(True)
    palette = np.resize(_render.COLORS / 255, (len(result.centers), 3))
    if points is not None:
        places = _checks.finite_array("points", points)
        _checks.has_shape("points", places, (len(result.labels), 2))
        colors = np.vstack([palette, (0.7, 0.7, 0.7)])[result.labels]  # noise is -1
        x, y = places.T[across]
        ax.scatter(x, y, s=4, c=colors)
    if isinstance(result, RingClustering | RingObjects):
        semi_axes, angles = np.column_stack([result.radii] * 2), np.zeros(len(result.radii))
    else:
        semi_axes, angles = result.semi_axes, np.degrees(result.angles)
    for center, (major, minor), angle, color in zip(
        result.centers, semi_axes, 90 - angles if is_picture else angles, palette, strict=True
    ):
        outline = Ellipse(tuple(center[across]), 2 * major, 2 * minor, angle=float(angle))
        ax.add_patch(outline).set(fill=False, edgecolor=color, linewidth=1.5)
    ax.set_aspect("equal")
    ax.autoscale_view()
    return ax


def fcre_stages(
    result: MergedObjects, image: ImageLike | None = None, *, axes: Sequence[Axes] | None = None
) -> list[Axes]:
    """Draw the five stages in `fcre`'s full output."""
    if not isinstance(result, MergedObjects):
        raise TypeError(f"result must be fcre's full output, got {type(result).__name__}")
    stages: dict[str, Array] = {
        "FKR": result.fkr,
        "FKE": result.fke,
        "Where they differ": result.overlap,
        "Connected": result.connected,
        "FCRE": result.labels,
    }
    panels = _several(axes, len(stages))
    for ax, (title, stage) in zip(panels, stages.items(), strict=True):
        labels(stage, image, style="tint", ax=ax).set_title(title)
    return panels


def _show(ax: Axes, rgb: Array, image: Image | None) -> Axes:
    """Pixel centres lie at multiples of the spacing, as the fitted shapes have them."""
    (height, width), (dy, dx) = rgb.shape[:2], ((image and image.spacing) or (1, 1))[-2:]
    ax.imshow(rgb, extent=(-dx / 2, (width - 0.5) * dx, (height - 0.5) * dy, -dy / 2))
    ax.set_axis_off()
    return ax


def _one(ax: Axes | None) -> Axes:
    return ax if ax is not None else _several(None, 1, 6)[0]


def _several(axes: Sequence[Axes] | None, count: int, inches: float = 3) -> list[Axes]:
    if axes is not None:
        panels: list[Axes] = np.array(axes, object).ravel().tolist()
        if len(panels) != count:
            raise ValueError(f"axes must hold {count} panels, got {len(panels)}")
        return panels
    from matplotlib import pyplot

    columns, rows = min(count, _PANELS_A_ROW), -(-count // _PANELS_A_ROW)
    figure = pyplot.figure(figsize=(inches * columns, inches * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
