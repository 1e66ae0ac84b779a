"""fuzzyseg and its peers on the same work, with the answers checked."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import mlpack
import numpy as np
import skfuzzy
import sklearn.cluster
from skimage import data, feature
from skimage.segmentation import felzenszwalb
from tribbleclustering import cfcm

import datasets
import fuzzyseg as fs
import numpy1
import objects
import segmentation
import shapes
from report import fastest, timed
from scoring import bsds_scores

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import twins

CLUSTERS, ROUNDS = 8, 20


class Race(NamedTuple):
    work: str
    ours: float
    peers: dict[str, float]
    agreement: str


def colors(dtype: type) -> tuple[np.ndarray, np.ndarray]:
    """262,144 colours in 0..1, and centres to start from."""
    X = (data.astronaut().reshape(-1, 3) / 255).astype(dtype)
    return X, np.random.default_rng(0).uniform(0.1, 0.9, (CLUSTERS, 1)).astype(dtype) + X[:8] / 20


def photos() -> list[datasets.Photo]:
    return list(datasets.bsds("val"))[::10]


def within(what: str, difference: float, bound: float) -> str:
    if not difference <= bound:
        raise SystemExit(f"The answers differ: {what} by {difference:.2g}, above {bound:.2g}")
    return f"{what} within {difference:.1g}"


def center_race(work: str, runs: dict[str, tuple[float, np.ndarray]], bound: float) -> Race:
    """The nearest peer must be within `bound`. Those that sum in float32 drift much further."""
    time, centers = runs.pop("fuzzyseg")
    differences = [np.abs(theirs - centers).max() for _, theirs in runs.values()]
    within("a peer's centres", max(differences), 0.02)
    peers = {name: elapsed for name, (elapsed, _) in runs.items()}
    return Race(work, time, peers, within("centres", min(differences), bound))


def fcm() -> Iterator[Race]:
    for dtype, m in [(np.float32, 2), (np.float64, 2), (np.float32, 1.7), (np.float64, 1.7)]:
        yield _fcm(dtype, m)


def _fcm(dtype: type, m: float) -> Race:
    X, start = colors(dtype)
    shares = twins.memberships(twins.norms(X, start), m).T

    def ours() -> np.ndarray:
        result = fs.cluster.fcm(X, CLUSTERS, m=m, init=start, max_iter=ROUNDS, tol=0)
        result.memberships  # noqa: B018 - every peer returns them
        return result.centers

    def tribble() -> np.ndarray:
        return cfcm.fuzzy_c_means(X, CLUSTERS, m, max_iter=ROUNDS, initial_guess=start)[0]

    repeats = numpy1.call("fuzzy_c_means", [X] * 3, start=start.tolist(), m=m, rounds=ROUNDS)
    runs = {
        "fuzzyseg": fastest(ours),
        "tribble-clustering": fastest(tribble),
        "fuzzy-c-means": min(repeats, key=lambda run: run[0]),
        "scikit-fuzzy": fastest(
            lambda: skfuzzy.cmeans(X.T, CLUSTERS, m, 0, ROUNDS, init=shares)[0]
        ),
    }
    return center_race(f"`cluster.fcm`, {dtype.__name__}, m = {m}", runs, 1e-5)


def kmeans() -> Iterator[Race]:
    X, start = colors(np.float32)
    model = sklearn.cluster.KMeans(CLUSTERS, init=start, n_init=1, max_iter=ROUNDS, tol=0)
    first = twins.norms(X, start).argmin(axis=1).astype(np.int32)[:, None]

    def opencv() -> np.ndarray:
        stop = (cv2.TERM_CRITERIA_MAX_ITER, ROUNDS, 0)
        return cv2.kmeans(X, CLUSTERS, first.copy(), stop, 1, cv2.KMEANS_USE_INITIAL_LABELS)[2]

    options = {"init": start, "max_iter": ROUNDS, "tol": 0}
    runs = {
        "fuzzyseg": fastest(lambda: fs.cluster.kmeans(X, CLUSTERS, **options).centers),
        "scikit-learn": fastest(lambda: model.fit(X).cluster_centers_),
        "OpenCV": fastest(opencv),
    }
    yield center_race("`cluster.kmeans`, float32", runs, 1e-3)


def shells() -> Iterator[Race]:
    rng = np.random.default_rng(0)
    centers = np.array([[0.0, 0], [50, 5], [10, 60], [70, 70]])
    turn = rng.uniform(0, 2 * np.pi, 100_000)
    X = np.column_stack([24 * np.cos(turn), 18 * np.sin(turn)]) + rng.choice(centers, len(turn))
    X += rng.normal(0, 0.5, X.shape)
    options = {"solver": "paper", "max_iter": ROUNDS, "tol": 0}

    def repeat(step: Callable, positions: np.ndarray, length: float) -> np.ndarray:
        lengths = np.full(4, length)
        for _ in range(ROUNDS):
            positions, lengths = step(X, positions, lengths, 2)
        return positions

    rings = np.column_stack([centers + 1, [20] * 4])
    runs = {
        "fuzzyseg": fastest(lambda: fs.cluster.fkr(X, 4, init=rings, **options).centers),
        "NumPy": fastest(lambda: repeat(twins.fkr_step, centers + 1, 20.0)),
    }
    yield center_race("`cluster.fkr`, float64", runs, 1e-6)
    ellipses = np.column_stack([centers, [[25, 20, 0]] * 4])
    foci = centers[:, None] + [[-15, 0], [15, 0]]
    runs = {
        "fuzzyseg": fastest(lambda: fs.cluster.fke(X, 4, init=ellipses, **options).foci),
        "NumPy": fastest(lambda: repeat(twins.fke_step, foci, 50.0)),
    }
    yield center_race("`cluster.fke`, float64", runs, 1e-6)


def modes() -> Iterator[Race]:
    X = data.coffee()[72:328, 108:492].reshape(-1, 3) / 255
    time, ours = fastest(lambda: fs.cluster.mean_shift(X, 0.2).centers)
    model = sklearn.cluster.MeanShift(bandwidth=0.2, bin_seeding=True, n_jobs=2)
    runs = {
        "mlpack": fastest(lambda: mlpack.mean_shift(input_=X.copy(), radius=0.2)["centroid"]),
        "scikit-learn": fastest(lambda: model.fit(X).cluster_centers_),
    }
    difference = twins.norms(runs["scikit-learn"][1], ours).min(axis=1).max()
    peers = {name: elapsed for name, (elapsed, _) in runs.items()}
    yield Race(
        "`cluster.mean_shift`", time, peers, within("scikit-learn's modes", difference, 0.05)
    )


def on_photos(method: Callable[[np.ndarray], np.ndarray]) -> tuple[float, list[np.ndarray]]:
    """The mean over the photos of the best time, and the results."""
    runs = [fastest(lambda photo=photo: method(photo.image), 0.2) for photo in photos()]
    return np.mean([time for time, _ in runs]), [result for _, result in runs]


def scores_of(labels: list[np.ndarray]) -> str:
    references = [photo.references for photo in photos()]
    return " / ".join(bsds_scores(zip(references, labels, strict=True)).cells())


def mean_shift_filter() -> Iterator[Race]:
    options = {"color_space": "raw", "max_iter": 5, "tol": 0}
    time, ours = on_photos(lambda image: fs.mean_shift_filter(image, 8, 16, **options))
    stop = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 5, 1)
    peer, theirs = on_photos(
        lambda x: cv2.pyrMeanShiftFiltering(x, 8, 16, maxLevel=0, termcrit=stop)
    )
    # OpenCV's window is square, and it rounds after every step.
    difference = np.mean([np.abs(a - 1.0 * b).mean() for a, b in zip(ours, theirs, strict=True)])
    yield Race("`mean_shift_filter`", time, {"OpenCV": peer}, within("mean level", difference, 2))


def mean_shift() -> Iterator[Race]:
    time, ours = on_photos(lambda image: fs.mean_shift(image, 8, 6, color_space="luv", min_size=50))
    images = [photo.image for photo in photos()]
    levels = {
        f"EDISON level {level}": numpy1.call(
            "edison", images, radii=(8, 6), min_size=50, level=level
        )
        for level in range(3)
    }
    peers = {name: np.mean([elapsed for elapsed, _ in runs]) for name, runs in levels.items()}
    theirs = [labels for _, labels in levels[min(peers, key=peers.get)]]
    yield Race("`mean_shift`", time, peers, f"{scores_of(ours)} against {scores_of(theirs)}")


def no_worse(ours: list[np.ndarray], theirs: list[np.ndarray]) -> str:
    references = [photo.references for photo in photos()]
    a, b = (bsds_scores(zip(references, labels, strict=True)).covering for labels in (ours, theirs))
    within("covering", b - a, 0)
    return f"covering {a:.2f} against {b:.2f}"


def mean_shift_ncut() -> Iterator[Race]:
    time, ours = on_photos(fs.mean_shift_ncut)
    peer, theirs = on_photos(
        partial(segmentation.slic_ncut, **segmentation.PEERS["SLIC + Ncut"][2])
    )
    yield Race("`mean_shift_ncut`", time, {"SLIC + Ncut": peer}, no_worse(ours, theirs))


def segment() -> Iterator[Race]:
    time, ours = on_photos(fs.segment)
    tuned, theirs = on_photos(partial(felzenszwalb, **segmentation.PEERS["Felzenszwalb"][2]))
    peers = {"Felzenszwalb, tuned": tuned, "Felzenszwalb, defaults": on_photos(felzenszwalb)[0]}
    yield Race("`segment`", time, peers, no_worse(ours, theirs))


def split_objects() -> Iterator[Race]:
    """The watershed has the settings that objects.py finds best."""
    nuclei = list(datasets.nuclei())

    def race(work: str, overlap: float, *methods: Callable) -> Race:
        times, scores = [], []
        for method in methods:
            method(nuclei[0])
            elapsed, results = zip(*(timed(partial(method, n)) for n in nuclei), strict=True)
            times.append(np.mean(elapsed))
            scores.append(objects.mean_f1(overlap, nuclei, results))
        within("F1", scores[1] - scores[0], 0)
        answers = f"F1 {scores[0]:.2f} against {scores[1]:.2f}"
        return Race(f"`split_objects`, {work}", times[0], {"watershed": times[1]}, answers)

    yield race(
        "foreground given",
        0.75,
        lambda scene: fs.split_objects(scene.image, foreground=scene.labels > 0),
        lambda scene: objects.watershed(scene.labels > 0, sigma=1, h=1),
    )
    yield race(
        "picture alone",
        0.5,
        lambda scene: fs.split_objects(scene.image),
        partial(objects.raw_watershed, sigma=2, h=0.2),
    )


def coins() -> Iterator[Race]:
    picture = data.coins()
    truth, points = shapes.coins_truth(), np.argwhere(feature.canny(picture))
    time, found = fastest(partial(shapes.rings, points))
    within("the count", abs(len(found) - 24) + 24 - len(shapes.matches(truth, found)), 0)
    times = shapes.hough_times(truth)
    peers = {
        "Hough, fastest setting": min(times.values()),
        "median setting": np.median([*times.values()]),
    }
    yield Race("`cluster.fkr`, coins", time, peers, "all find the 24")


CASES = {
    **dict.fromkeys((fcm, kmeans, shells, modes, coins)),
    **dict.fromkeys((mean_shift_filter, mean_shift, mean_shift_ncut, segment), "bsds"),
    split_objects: "nuclei",
}  # each with the data that it needs
