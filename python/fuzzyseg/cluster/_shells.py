"""Fuzzy rings (FKR) and ellipses (FKE) on point sets."""

import math
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fuzzyseg import _checks, _core
from fuzzyseg._types import Auto, Floats, Init, Rng
from fuzzyseg.cluster._driver import (
    AUTOMATIC,
    MAX_ITER,
    TOL,
    Driver,
    Model,
    checked_init,
    checked_noise_distance,
)
from fuzzyseg.cluster._ellipses import ellipses_of, rows_of
from fuzzyseg.cluster._fitting import fit_and_label
from fuzzyseg.cluster._points import as_points
from fuzzyseg.cluster._results import EllipseClustering, RingClustering

Solver: TypeAlias = Literal["geometric", "paper"]

SHELL_STARTS = _core.shell_starts


def fkr(
    X: ArrayLike,
    n_clusters: int | Auto,
    *,
    m: float = 2.0,
    solver: Solver = "geometric",
    noise_distance: float | Auto | None = None,
    radius_range: tuple[float, float] | None = None,
    init: Init = "auto",
    n_init: int = SHELL_STARTS,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    rng: Rng = 0,
    n_threads: int | None = None,
) -> RingClustering:
    """Cluster points into circles, or into spheres if there are more than two features.

    Parameters
    ----------
    X : (n_samples, n_features), with 2 to 16 features.
    n_clusters : at most 256, or "auto" to find every shape that stands out from its surroundings.
    noise_distance : points further than this from every shape are clutter, and get the label -1.
        "auto" follows the scatter of the shapes' own points. With None, every point is a shape's.
    radius_range : (smallest, largest), for the radius or for both semi-axes.
    solver : "geometric" takes damped Gauss-Newton steps. "paper" is the literal eq. 2 to 4,
        which have the same fixed points but creep on partial arcs.
    init : rows of the centre and then the radius; an earlier result; or "auto" for the best of
        `n_init` starts: from FCM, concentric, random, and grown along the curves.

    The other parameters are those of `fcm`.

    Examples
    --------
    >>> turn = np.linspace(0, 2 * np.pi, 50)
    >>> circle = np.column_stack([np.cos(turn), np.sin(turn)])
    >>> np.sort(fs.cluster.fkr(np.vstack([circle, 3 * circle]), 2).radii).round(2).tolist()
    [1.0, 3.0]
    """
    model = _checked_model("ring", solver, m, noise_distance, radius_range)
    count = _checked_count(n_clusters, init)
    driver = Driver.checked(n_init, max_iter, tol, rng, n_threads)
    points = _shell_points(X, _core.max_shell_features)
    start = checked_init(init, count, points.shape[1] + 1)
    _warn_if_underdetermined(points, count, points.shape[1] + 1)
    prototypes, fields = fit_and_label(points, model, count, start, driver)
    rows = prototypes.rows.astype(points.dtype)
    return RingClustering(centers=rows[:, :-1], radii=rows[:, -1], _points=points, **fields)


def fke(
    X: ArrayLike,
    n_clusters: int | Auto,
    *,
    m: float = 2.0,
    solver: Solver = "geometric",
    noise_distance: float | Auto | None = None,
    radius_range: tuple[float, float] | None = None,
    init: Init = "auto",
    n_init: int = SHELL_STARTS,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    rng: Rng = 0,
    n_threads: int | None = None,
) -> EllipseClustering:
    """Cluster points in the plane into ellipses.

    Parameters
    ----------
    X : (n_samples, 2).
    solver : "geometric" fits the Sampson distance, with bounded axes. "paper" is the literal
        eq. 7 to 10, whose objective has no finite minimum: its ellipses can grow for ever.
    init : rows of the centre, the major and minor semi-axis and the angle; or as in `fkr`.

    The other parameters are those of `fkr`.

    Examples
    --------
    >>> turn = np.linspace(0, np.pi, 50)
    >>> half = np.column_stack([30 * np.cos(turn), 10 * np.sin(turn)])
    >>> fs.cluster.fke(half, 1).semi_axes.round(2).tolist()
    [[30.0, 10.0]]
    """
    model = _checked_model("ellipse", solver, m, noise_distance, radius_range)
    count = _checked_count(n_clusters, init)
    driver = Driver.checked(n_init, max_iter, tol, rng, n_threads)
    points = _shell_points(X, 2)
    given = checked_init(init, count, 5)
    start = None if given is None else rows_of(model.kind, given)
    _warn_if_underdetermined(points, count, 5)
    prototypes, fields = fit_and_label(points, model, count, start, driver)
    shapes = ellipses_of(model.kind, prototypes.rows)._asdict()
    fields |= {name: values.astype(points.dtype) for name, values in shapes.items()}
    return EllipseClustering(_points=points, **fields)


def _checked_model(
    shape: str,
    solver: Solver,
    m: float,
    noise_distance: float | Auto | None,
    radius_range: tuple[float, float] | None,
) -> Model:
    _checks.one_of("solver", solver, ("geometric", "paper"))
    sizes = _checks.real_array(
        "radius_range", (0, math.inf) if radius_range is None else radius_range
    )
    if sizes.shape != (2,) or not (0 <= sizes[0] <= sizes[1] > 0 and sizes[0] < math.inf):
        raise ValueError(
            f"radius_range must be (smallest, largest) from 0 up, got {radius_range!r}"
        )
    noise = checked_noise_distance(noise_distance)
    return Model(_core.Kind[f"{solver}_{shape}"], _checks.fuzzifier(m), noise, *map(float, sizes))


def _checked_count(n_clusters: int | Auto, init: object) -> int:
    if not _checks.is_auto(n_clusters):
        return _checks.integer("n_clusters", n_clusters, 1, _checks.MAX_SHELLS)
    if not isinstance(init, str):
        raise ValueError('init needs a count, but n_clusters is "auto"')
    return AUTOMATIC


def _shell_points(X: ArrayLike, max_features: int) -> Floats:
    points = as_points(X, copy=True)
    if not 2 <= points.shape[1] <= max_features:
        allowed = "2" if max_features == 2 else f"2 to {max_features}"
        raise ValueError(f"X must have {allowed} features, got shape {points.shape}")
    return points


def _warn_if_underdetermined(points: Floats, count: int, parameters: int) -> None:
    count = max(count, 1)
    if len(points) < count * parameters:
        _checks.warn(
            f"X has {len(points)} points, too few to fix {count} shapes of {parameters} parameters"
        )
    elif _is_flat(points[:: len(points) // 64 + 1]) and _is_flat(points):
        _checks.warn("the points of X lie on a line or in a plane, and so fix no shape")


def _is_flat(points: Floats) -> bool:
    spreads = np.linalg.svd(points - points.mean(axis=0, dtype=np.float64), compute_uv=False)
    return bool(spreads[-1] <= 1e-6 * spreads[0])
