"""Rings found unaided, beside OpenCV's Hough transform: python bench/shapes.py"""

import itertools
from functools import partial

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from skimage import data, feature
from sklearn.metrics import adjusted_rand_score

import datasets
import fuzzyseg as fs
from report import fastest, print_setting, print_table

RADII = (15, 40)


def hough(image: np.ndarray, method: int, dp: float, param1: float, param2: float) -> np.ndarray:
    """Rows of the centre and the radius. It finds its own edges, and so has their directions."""
    found = cv2.HoughCircles(image, method, dp, 30, None, param1, param2, *RADII)
    return np.zeros((0, 3)) if found is None else found[0][:, [1, 0, 2]]


def rings(points: np.ndarray) -> np.ndarray:
    result = fs.cluster.fkr(points, "auto", noise_distance="auto", radius_range=RADII)
    return np.column_stack([result.centers, result.radii])


def matches(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    """The radius error of each true circle that was found within five pixels."""
    if not len(found):
        return np.zeros(0)
    distances = cdist(truth, found)
    return np.abs(found[distances.argmin(axis=1), 2] - truth[:, 2])[distances.min(axis=1) < 5]


def circles(seed: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    centers = 45 + 85 * np.indices((3, 4)).reshape(2, -1).T + rng.uniform(-4, 4, (12, 2))
    truth = np.column_stack([centers, rng.uniform(17, 36, 12)])
    depths = truth[:, 2] - cdist(np.indices((260, 345)).reshape(2, -1).T, centers)
    image = 50 + 130 * np.clip(depths.max(axis=1) + 0.5, 0, 1).reshape(260, 345)
    return rng.normal(image, 4).astype(np.uint8), truth


def coins_truth() -> np.ndarray:
    table = fs.measure(fs.split_objects(data.coins()))
    radii = np.sqrt(table["size"] / np.pi)
    return np.column_stack([table["centroid_0"], table["centroid_1"], radii])


def hough_times(truth: np.ndarray) -> dict[tuple, float]:
    """For each setting that finds exactly the coins."""
    coins = data.coins()
    settings = [
        *itertools.product([cv2.HOUGH_GRADIENT], [1, 1.5, 2], [100, 200, 300, 400], [15, 25, 40]),
        *itertools.product([cv2.HOUGH_GRADIENT_ALT], [1, 1.5], [200, 300, 500], [0.6, 0.8]),
    ]
    return {
        setting: fastest(partial(hough, coins, *setting), 0.05)[0]
        for setting in settings
        if len(found := hough(coins, *setting)) == len(matches(truth, found)) == 24
    }


def main() -> None:
    print_setting()
    coins, truth = data.coins(), coins_truth()
    times = hough_times(truth)
    setting = min(times, key=times.get)
    points = np.argwhere(feature.canny(coins))
    methods = {
        "`cluster.fkr`": (
            lambda: rings(points),
            lambda image: rings(np.argwhere(feature.canny(image))),
        ),
        f"`HoughCircles` {setting}": (
            lambda: hough(coins, *setting),
            lambda image: hough(image, *setting),
        ),
    }
    rows = []
    for name, (on_coins, on_image) in methods.items():
        time, found = fastest(on_coins)
        errors = np.concatenate(
            [matches(true, on_image(image)) for image, true in map(circles, range(10))]
        )
        rows.append(
            [
                name,
                f"{time:.1f} ms",
                f"{len(matches(truth, found))} of {len(found)}",
                f"{errors.mean():.2f} px on {len(errors)}",
            ]
        )
    print_table(
        "Circles",
        ["Method", "Coins: time", "Right of those found", "Radius error, 120 generated"],
        rows,
    )

    rows = []
    for name in ("circles", "olympic", "isolation"):
        X, labels = datasets.rings(f"wut_{name}")
        worst = [
            min(
                adjusted_rand_score(labels, fs.cluster.fkr(X, count, rng=seed).labels)
                for seed in range(20)
            )
            for count in (int(labels.max()), "auto")
        ]
        rows.append([name, *(f"{score:.3f}" for score in worst)])
    print_table(
        "Adjusted Rand index, the worst of 20 seeds", ["Set", "Count given", "Count found"], rows
    )


if __name__ == "__main__":
    main()
