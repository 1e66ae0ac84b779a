"""FCM on a noisy brain volume, and the cost of each option: python bench/fuzzy.py"""

import warnings
from functools import partial

import numpy as np
from scipy import ndimage

import datasets
import fuzzyseg as fs
from mosaics import mosaic
from report import fastest, print_setting, print_table, timed

NOISE = 19
TISSUES = ("fluid", "grey", "white")


def noisy_brain() -> datasets.Scene:
    image, labels = datasets.brain()
    return datasets.Scene(np.random.default_rng(0).normal(image, NOISE).astype(np.float32), labels)


def dice(truth: np.ndarray, labels: np.ndarray) -> list[float]:
    pairs = [(truth == k, labels == k) for k in (1, 2, 3)]
    return [2 * np.sum(a & b) / (a.sum() + b.sum()) for a, b in pairs]


def brain() -> None:
    clean, (noisy, truth) = datasets.brain().image, noisy_brain()
    run = partial(fs.fcm, n_clusters=3, mask=truth > 0, channel_axis=None)
    methods = {
        '`smoothing="auto"`': lambda: run(noisy, smoothing="auto"),
        "Median filter, then FCM": lambda: run(ndimage.median_filter(noisy, 3)),
        "Plain FCM": lambda: run(noisy),
        "Plain FCM, without the noise": lambda: run(clean),
    }
    rows = []
    for name, method in methods.items():
        time, labels = min((timed(method) for _ in range(2)), key=lambda result: result[0])
        volumes = np.bincount(labels.ravel())[1:] / np.bincount(truth.ravel())[1:] - 1
        rows.append(
            [
                name,
                *(f"{d:.3f}" for d in dice(truth, labels)),
                *(f"{v:+.1%}" for v in volumes),
                f"{time:,.0f} ms",
            ]
        )
    header = [
        "Method",
        *(f"{what}: {tissue}" for what in ("Dice", "Volume") for tissue in TISSUES),
        "Time",
    ]
    print_table(f"The brain with noise of σ = {NOISE}", header, rows)


def options() -> None:
    rng = np.random.default_rng(0)
    tables = [
        rng.normal(0, 8, (6, 4))[rng.integers(6, size=n)] + rng.normal(size=(n, 4))
        for n in (1000, 500_000)
    ]
    pictures = [mosaic(shape, 4, 1, 15, rng).image[..., 0] for shape in ((64, 64), (1080, 1920))]
    cases = [
        *(
            ("cluster.fcm", fs.cluster.fcm, tables, 6, o)
            for o in (
                {},
                {"n_clusters": "auto"},
                {"m": "auto"},
                {"metric": "mahalanobis"},
                {"noise_distance": "auto"},
            )
        ),
        *(
            ("fcm", fs.fcm, pictures, 4, o)
            for o in (
                {},
                {"n_clusters": "auto"},
                {"smoothing": "auto"},
                {"bias_field": True},
                {"location_weight": 0.3},
            )
        ),
    ]
    rows = []
    for name, function, inputs, count, option in cases:
        times = [
            fastest(partial(function, x, **{"n_clusters": count} | option), 0.1)[0] for x in inputs
        ]
        rows.append(
            [
                f"`{name}`",
                ", ".join(f"`{k}={v!r}`" for k, v in option.items()),
                *(f"{t:,.1f} ms" for t in times),
            ]
        )
    print_table(
        "1,000 and 500,000 points of 4 features; 64 × 64 and 1080p grey pictures",
        ["Function", "Option", "Small", "Large"],
        rows,
    )


if __name__ == "__main__":
    print_setting()
    warnings.simplefilter("error")
    options()
    brain()
