"""Mean-shift filtering and segmentation: phase 1 of Patel, Yadav and Ambrelli."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import Image, ImageLike, Prepared, Scale, as_image, measure_scale, prepare
from fuzzyseg._image.raster import masked_like
from fuzzyseg._types import Array, Auto, ChannelAxis, ColorSpace, Floats, Labels

Quality: TypeAlias = Literal["exact", "fast"]
Kernel: TypeAlias = Literal["flat", "gaussian"]

SPATIAL_RADIUS = 8
MIN_SIZE = 20
MAX_ITER = 20
TOL = 0.1

# The automatic range radius. Neither factor is a round number, so that the radius does not fall
# on a difference between integer pixels, where rounding would decide.
SPREAD_SHARE = 0.0413
NOISE_FACTOR = 2.03

AGREEMENT = 0.41  # neighbours join if their modes are within this share of the range radius

FAST_SAMPLES, FAST_STEPS = 24, 3
FAST_AGREEMENT = 0.587  # for pixels that are two apart


@dataclass(frozen=True)
class MeanShift:
    """Checked settings. `range_radius` is None for "auto"."""

    spatial_radius: float
    range_radius: float | None
    gaussian: bool
    max_iter: int
    tol: float
    samples: int = 0  # if any, the window is so many of its pixels, and moves only in colour

    @classmethod
    def checked(
        cls,
        image: Image,
        spatial_radius: float,
        range_radius: float | Auto,
        kernel: Kernel,
        max_iter: int,
        tol: float,
        quality: Quality = "exact",
    ) -> "MeanShift":
        _checks.one_of("quality", quality, ("exact", "fast"))
        _checks.one_of("kernel", kernel, ("flat", "gaussian"))
        is_volume = len(image.spatial_shape) == 3
        limit = _core.max_volume_radius if is_volume else _core.max_picture_radius
        steps = _checks.integer("max_iter", max_iter)
        return cls(
            _checks.above("spatial_radius", spatial_radius, 0, limit),
            None if _checks.is_auto(range_radius) else _checks.above("range_radius", range_radius),
            kernel == "gaussian",
            min(steps, FAST_STEPS) if quality == "fast" else steps,
            _checks.non_negative("tol", tol),
            FAST_SAMPLES * (2 if is_volume else 1) if quality == "fast" else 0,
        )

    def radius_in_features(
        self, prepared: Prepared, measure: Callable[[Prepared], Scale] = measure_scale
    ) -> float:
        if self.range_radius is not None:
            return min(max(self.range_radius * prepared.recipe.unit, 1e-18), 1e18)
        return automatic_radius(measure(prepared))

    def modes(self, prepared: Prepared, radius: float, step: int = 1) -> Floats:
        """Of every `step`-th pixel of every `step`-th row."""
        options = _core.MeanShiftOptions(
            self.spatial_radius / step,
            radius,
            prepared.spacing,
            self.gaussian,
            self.max_iter,
            self.tol,
            self.samples,
            step,
        )
        return _core.mean_shift_filter(prepared.features, options, prepared.n_threads)

    def regions(self, prepared: Prepared, min_size: int) -> tuple[Labels, int]:
        """The label image, with three axes, and the count of regions."""
        min_size = _checks.integer("min_size", min_size, 0)
        radius = self.radius_in_features(prepared)
        if self.samples and self.spatial_radius >= 4 and _can_be_halved(prepared):
            modes, tolerance = self.modes(prepared, radius, 2), FAST_AGREEMENT * radius
            return _core.label_samples(
                prepared.features, modes, tolerance, min_size, prepared.n_threads
            )
        modes = self.modes(prepared, radius)
        return _core.label_regions(modes, AGREEMENT * radius, min_size, prepared.n_threads)


def automatic_radius(scale: Scale) -> float:
    return max(SPREAD_SHARE * scale.spread, NOISE_FACTOR * scale.noise)


def _can_be_halved(prepared: Prepared) -> bool:
    depth, height, width = prepared.grid
    return depth == 1 and min(height, width) >= 16 and prepared.survey.n_valid == height * width


def mean_shift_filter(
    image: ImageLike,
    spatial_radius: float = SPATIAL_RADIUS,
    range_radius: float | Auto = "auto",
    *,
    kernel: Kernel = "flat",
    quality: Quality = "exact",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    out: Array | None = None,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    n_threads: int | None = None,
) -> Array:
    """Smooth an image and keep its edges, by moving each pixel to its mode (eq. 8 to 10).

    Returns an array of the input's shape, dtype and colours. Pixels without data are unchanged.

    Parameters
    ----------
    image : an array or an `Image`.
    spatial_radius : of the window, in pixels along the finest axis. At most 128, or 32 in a volume.
    range_radius : of the window, in CIELAB or Luv units for colours and else in the image's own.
        "auto" follows the image's contrast and noise.
    kernel : "flat", or "gaussian" for weights with a σ of half of each radius, in the same window.
    quality : "fast" takes at most 3 steps, in colour alone, over 25 of the window's pixels.
        `mean_shift` then also works on every second pixel of a picture, and fills in the rest.
    max_iter, tol : a pixel stops after `max_iter` steps, or one of at most `tol` radii.
    out : an array of the input's shape and dtype to write to, which may be the input itself.

    The other parameters are those of `kmeans`.

    Examples
    --------
    >>> fs.mean_shift_filter([[10, 12, 14, 200, 204]], 4, 10).tolist()
    [[12, 12, 12, 202, 202]]
    """
    source = as_image(image, mask, channel_axis)
    shift = MeanShift.checked(source, spatial_radius, range_radius, kernel, max_iter, tol, quality)
    prepared = prepare(source, color_space, n_threads, shift.range_radius)
    modes = shift.modes(prepared, shift.radius_in_features(prepared))
    return masked_like(image, prepared.image_of(modes, out))


def mean_shift(
    image: ImageLike,
    spatial_radius: float = SPATIAL_RADIUS,
    range_radius: float | Auto = "auto",
    *,
    min_size: int = MIN_SIZE,
    kernel: Kernel = "flat",
    quality: Quality = "exact",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    n_threads: int | None = None,
) -> Labels:
    """Divide an image into connected regions whose pixels reach about the same mode.

    A region under `min_size` pixels joins the neighbour across its weakest edge, if it has one.
    The other parameters are those of `mean_shift_filter`.

    Examples
    --------
    >>> fs.mean_shift([[10, 12, 14, 200, 204]], 4, 10, min_size=2).tolist()
    [[1, 1, 1, 2, 2]]
    """
    source = as_image(image, mask, channel_axis)
    shift = MeanShift.checked(source, spatial_radius, range_radius, kernel, max_iter, tol, quality)
    prepared = prepare(source, color_space, n_threads, shift.range_radius)
    return prepared.shaped(shift.regions(prepared, min_size)[0])
