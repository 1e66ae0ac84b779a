"""How near the kernels come to the machine's limits: python bench/limits.py

The arithmetic limit is that of BLAS's matrix product, and the memory limit that of copying, both on
all cores. A kernel is credited only with what its equations need.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import fuzzyseg as fs
import inputs
from fuzzyseg import _core
from fuzzyseg._image import prepare
from fuzzyseg._image.raster import raster_of
from report import fastest, print_setting, print_table

POINTS, CLUSTERS, ROUNDS = 262_144, 8, 100
WINDOW = 197  # pixels within a radius of 8
STEPS = 4


def flops_limit() -> float:
    matrix = np.ones((2048, 2048), np.float32)
    return 2 * 2048**3 / fastest(lambda: matrix @ matrix)[0]


def bytes_limit() -> float:
    source, target = np.ones((2, fs.info()["threads"], 2**27), np.uint8)
    with ThreadPoolExecutor() as pool:
        return 2 * source.nbytes / fastest(lambda: list(pool.map(np.copyto, target, source)))[0]


def arithmetic() -> dict[str, tuple[partial, float]]:
    """Each job and its operations. A root or a division counts as one."""
    X = np.random.default_rng(0).random((POINTS, 3), np.float32)
    rounds, pairs = {"max_iter": ROUNDS, "tol": 0}, POINTS * CLUSTERS * ROUNDS
    rings = np.column_stack([X[:CLUSTERS, :2], [0.2] * CLUSTERS])
    ellipses = np.column_stack([rings, [[0.1, 0]] * CLUSTERS])
    plane = {"X": X[:, :2].copy(), "n_clusters": CLUSTERS, "solver": "paper", **rounds}
    noise = np.random.default_rng(0).random((3, 1, 512, 512), np.float32)

    def shift(samples: int) -> partial:
        options = _core.MeanShiftOptions(8, 0.5, max_iter=STEPS, tol=0, samples=samples)
        return partial(_core.mean_shift_filter, noise, options, 0)

    windows = noise[0].size * STEPS
    return {
        # A distance takes 8, a membership 4, and the sums 7.
        "FCM": (partial(fs.cluster.fcm, X, CLUSTERS, init=X[:CLUSTERS], **rounds), 19 * pairs),
        "K-means": (
            partial(fs.cluster.kmeans, X, CLUSTERS, init=X[:CLUSTERS], **rounds),
            10 * pairs,
        ),
        "Rings": (partial(fs.cluster.fkr, init=rings, **plane), 26 * pairs),
        "Ellipses": (partial(fs.cluster.fke, init=ellipses, **plane), 43 * pairs),
        # A distance and its test take 9, and the sums 6, or 4 without the position.
        "Mean shift": (shift(0), 15 * WINDOW * windows),
        "Mean shift, sampled": (shift(32), 13 * 33 * windows),
    }


def memory() -> dict[str, tuple[partial, float]]:
    """Each job and the bytes of its input and output."""
    photo = inputs.mirrored(inputs.cat(), inputs.SIZES["12 MP"])
    image, pixels = fs.Image(photo), photo[..., 0].size
    prepared, raster = prepare(image, "auto", None), raster_of(image)
    modes = _core.mean_shift_filter(prepared.features, _core.MeanShiftOptions(8, 4), 0)
    labels, count = _core.label_regions(modes, 1.6, 50, 0)
    return {
        "Survey": (partial(_core.survey, *raster, 0), 3 * pixels),
        "RGB to CIELAB": (partial(prepared.recipe.apply, *raster, 0), 15 * pixels),
        "CIELAB to RGB": (partial(prepared.image_of, modes), 15 * pixels),
        "Labelling": (partial(_core.label_regions, modes, 1.6, 0, 0), 16 * pixels),
        "The same with `min_size`": (partial(_core.label_regions, modes, 1.6, 50, 0), 16 * pixels),
        "Region means": (partial(_core.region_means, modes, labels, count, 0), 16 * pixels),
        "Region graph": (
            partial(_core.region_borders, modes, None, labels, count, (1, 1, 1), 0),
            16 * pixels,
        ),
    }


def main() -> None:
    print_setting()
    rows = []
    for jobs, limit, unit in (
        (arithmetic(), flops_limit(), "GFLOP/s"),
        (memory(), bytes_limit(), "GB/s"),
    ):
        for name, (job, work) in jobs.items():
            rate = work / fastest(job)[0]
            rows.append(
                [name, f"{limit / 1e6:.0f} {unit}", f"{rate / 1e6:.1f}", f"{rate / limit:.0%}"]
            )
    print_table("Against the machine", ["Kernel", "Limit", "Reached", "Share"], rows)


if __name__ == "__main__":
    main()
