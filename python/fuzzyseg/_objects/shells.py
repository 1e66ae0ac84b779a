"""FKR and FKE on images: they cluster the coordinates of the filled foreground."""

from dataclasses import dataclass
from typing import Literal, Unpack, overload

from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._image import ImageLike, as_image, prepare
from fuzzyseg._objects.foreground import Foreground, find_foreground
from fuzzyseg._overlap import by_first_pixel
from fuzzyseg._types import Array, ChannelAxis, ColorSpace, Floats, ImageOptions, Labels, Rng
from fuzzyseg.cluster._driver import TOL, Driver, Model
from fuzzyseg.cluster._ellipses import ellipses_of

# On filled areas a better optimum is worse objects, since concentric rings win. So there is one
# start, from FCM, and a small budget.
ROUNDS = 30


@dataclass(frozen=True, eq=False)
class RingObjects:
    """The full output of `fkr`. Row i is label i + 1, and lengths are in the units of `spacing`.

    The rings fit the objects' filled areas, so they lie well inside the outlines.
    """

    labels: Labels
    centers: Floats
    radii: Floats


@dataclass(frozen=True, eq=False)
class EllipseObjects:
    """The full output of `fke`, as `RingObjects` with the shapes of `cluster.EllipseClustering`.

    In a volume the shapes are spheroids around their foci, and `angles` are seen along axis 0.
    """

    labels: Labels
    centers: Floats
    foci: Floats
    semi_axes: Floats
    angles: Floats


class ShellOptions(ImageOptions, total=False):
    foreground: ArrayLike | None
    m: float
    max_iter: int
    rng: Rng


@dataclass(frozen=True)
class ShellFitter:
    """Checked settings."""

    count: int
    m: float
    driver: Driver

    @classmethod
    def checked(
        cls, n_objects: int, m: float, max_iter: int, rng: Rng, n_threads: int | None
    ) -> "ShellFitter":
        count = _checks.integer("n_objects", n_objects, 1, _checks.MAX_SHELLS)
        return cls(count, _checks.fuzzifier(m), Driver.checked(1, max_iter, TOL, rng, n_threads))

    def fit(self, foreground: Foreground, kind: _core.Kind) -> tuple[Array, Floats]:
        """Each foreground pixel's object, from 1 by first pixel, and the objects' rows."""
        points = foreground.coordinates()
        prototypes = self.driver.fit(points, Model(kind, self.m), self.count).prototypes
        labels, order = by_first_pixel(prototypes.assign(points, self.driver.n_threads)[0])
        unit = min(foreground.prepared.image.spacing or [1])
        return labels + 1, prototypes.rows[order] * unit


@overload
def fkr(
    image: ImageLike,
    n_objects: int,
    *,
    full_output: Literal[False] = False,
    **options: Unpack[ShellOptions],
) -> Labels: ...
@overload
def fkr(
    image: ImageLike, n_objects: int, *, full_output: Literal[True], **options: Unpack[ShellOptions]
) -> RingObjects: ...
def fkr(
    image: ImageLike,
    n_objects: int,
    *,
    foreground: ArrayLike | None = None,
    m: float = 2.0,
    max_iter: int = ROUNDS,
    full_output: bool = False,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    rng: Rng = 0,
    n_threads: int | None = None,
) -> Labels | RingObjects:
    """Divide the foreground into objects by fuzzy ring clustering (eq. 1 to 4).

    Labels are 0 for background, and else 1..n by first pixel. An object may have several pieces.

    Parameters
    ----------
    image : an array or an `Image`.
    n_objects : at most 256.
    foreground : true on the objects. By default a boolean image is its own foreground, and any
        other has its non-zero pixels.
    m : the fuzzifier, above 1 and at most 20.
    max_iter : a silent budget of rounds. More rounds give worse objects.
    full_output : return `RingObjects` in place of the labels.

    The other parameters are those of `kmeans`.

    Examples
    --------
    >>> image = np.zeros((20, 50), bool)
    >>> image[5:15, 5:15] = image[5:15, 35:45] = True
    >>> fs.fkr(image, 2)[10, [0, 10, 40]].tolist()
    [0, 1, 2]
    """
    fitter = ShellFitter.checked(n_objects, m, max_iter, rng, n_threads)
    prepared = prepare(as_image(image, mask, channel_axis), color_space, n_threads)
    labels, rows = _segment(fitter, find_foreground(prepared, foreground), _core.Kind.paper_ring)
    return RingObjects(labels, rows[:, :-1], rows[:, -1]) if full_output else labels


@overload
def fke(
    image: ImageLike,
    n_objects: int,
    *,
    full_output: Literal[False] = False,
    **options: Unpack[ShellOptions],
) -> Labels: ...
@overload
def fke(
    image: ImageLike, n_objects: int, *, full_output: Literal[True], **options: Unpack[ShellOptions]
) -> EllipseObjects: ...
def fke(
    image: ImageLike,
    n_objects: int,
    *,
    foreground: ArrayLike | None = None,
    m: float = 2.0,
    max_iter: int = ROUNDS,
    full_output: bool = False,
    mask: ArrayLike | None = None,
    channel_axis: ChannelAxis = "auto",
    color_space: ColorSpace = "auto",
    rng: Rng = 0,
    n_threads: int | None = None,
) -> Labels | EllipseObjects:
    """Divide the foreground into objects by fuzzy ellipse clustering (eq. 5 to 10).

    `full_output` returns `EllipseObjects`. The other parameters are those of `fkr`.
    """
    fitter = ShellFitter.checked(n_objects, m, max_iter, rng, n_threads)
    prepared = prepare(as_image(image, mask, channel_axis), color_space, n_threads)
    kind = _core.Kind.paper_ellipse
    labels, rows = _segment(fitter, find_foreground(prepared, foreground), kind)
    return EllipseObjects(labels, *ellipses_of(kind, rows)) if full_output else labels


def _segment(
    fitter: ShellFitter, foreground: Foreground, kind: _core.Kind
) -> tuple[Labels, Floats]:
    labels, rows = fitter.fit(foreground, kind)
    _checks.warn_if_fewer("n_objects", fitter.count, len(rows))
    return foreground.picture(labels), rows
