"""Every public function on every kind of input: python bench/wide.py [TABLE ...] [FUNCTION ...]

The tables are sizes, kinds, options, points and interfaces. Memory is measured on Linux with glibc.
"""

import ctypes
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import dask.array as da
import numpy as np

import fuzzyseg as fs
import inputs
from report import print_setting, print_table, timed

Job = Callable[..., object]
SLOW = {"ncut"}  # a second a megapixel, so they skip the largest size


def on_pixels(function: Callable, *arguments: object, **options: object) -> Callable:
    return lambda image: partial(function, image, *arguments, **options)


def on_objects(function: Callable, *arguments: object) -> Callable:
    def job(image: fs.Image) -> Job:
        first = image.channels_last(image.data)[..., 0]
        return partial(function, image, *arguments, foreground=first > first.mean())

    return job


def on_labels(call: Callable[[np.ndarray, np.ndarray, fs.Image], object]) -> Callable:
    def job(image: fs.Image) -> Job:
        first, second = (fs.mean_shift(image, 2, min_size=size) for size in (50, 200))
        return lambda n_threads=None: call(first, second, image)

    return job


IMAGE_JOBS = {
    "segment": on_pixels(fs.segment),
    "mean_shift_filter": on_pixels(fs.mean_shift_filter),
    "mean_shift": on_pixels(fs.mean_shift),
    "mean_shift, fast": on_pixels(fs.mean_shift, quality="fast"),
    "mean_shift_kmeans": on_pixels(fs.mean_shift_kmeans, 5),
    "mean_shift_ncut": on_pixels(fs.mean_shift_ncut),
    "kmeans": on_pixels(fs.kmeans, 5),
    "fcm": on_pixels(fs.fcm, 5),
    "ncut": on_pixels(fs.ncut, 5),
    "measure": on_labels(lambda labels, _, image: fs.measure(labels, image)),
    "paint": on_labels(lambda labels, _, image: fs.paint(labels, image)),
    "match_labels": on_labels(lambda first, second, _: fs.match_labels(first, second)),
    "covering": on_labels(lambda first, second, _: fs.metrics.covering(first, second)),
    "misclassification": on_labels(lambda a, b, _: fs.metrics.misclassification(a, b)),
}
OBJECT_JOBS = {
    "split_objects": on_pixels(fs.split_objects),
    **{function.__name__: on_objects(function, 4) for function in (fs.fkr, fs.fke, fs.fcre)},
}


def best(job: Job) -> float:
    """Milliseconds: the best of the calls that fit in a third of a second, and of two at least."""
    times = [timed(job)[0]]
    while len(times) < 2 or sum(times) < 300:
        times.append(timed(job)[0])
    return min(times)


def cell(job: Job) -> str:
    time = best(job)
    return f"{time:,.0f}" if time >= 20 else f"{time:.1f}" if time >= 2 else f"{time:.2f}"


def extra_bytes(job: Job) -> int:
    """The most that the process's resident memory grows by during the call."""

    def kibibytes(field: str) -> int:
        return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = kibibytes("VmRSS")
    job()
    return 1024 * (kibibytes("VmHWM") - before)


def wanted(name: str) -> bool:
    names = set(sys.argv[1:]) - set(TABLES)
    return not names or name.split(",")[0] in names


def image_jobs() -> list[tuple[str, Callable, np.ndarray]]:
    sets = (IMAGE_JOBS, inputs.cat()), (OBJECT_JOBS, inputs.cells())
    return [(name, job, on) for jobs, on in sets for name, job in jobs.items() if wanted(name)]


def sizes() -> None:
    rows = []
    for name, job_for, picture in image_jobs():
        row = [f"`{name}`"]
        for size, shape in inputs.SIZES.items():
            skipped = name in SLOW and size == "12 MP"
            row.append("" if skipped else cell(job_for(fs.Image(inputs.mirrored(picture, shape)))))
        frame = inputs.mirrored(picture, inputs.SIZES["1080p"])
        job = job_for(fs.Image(frame))
        gain = best(partial(job, n_threads=1)) / best(partial(job, n_threads=2))
        memory = extra_bytes(job) / frame[..., 0].size
        rows.append([*row, cell(job_for(inputs.volume(picture))), f"{gain:.1f}×", f"{memory:.0f}"])
    header = ["Function", *inputs.SIZES, "Volume", "Two threads", "Bytes a pixel"]
    print_table("RGB uint8 by size, in ms; threads and memory at 1080p", header, rows)


def kinds() -> None:
    rows = []
    for name, job_for, picture in image_jobs():
        photo = inputs.mirrored(picture, inputs.PHOTO)
        plain = best(job_for(fs.Image(photo)))
        times = [best(job_for(make(photo))) for make in inputs.KINDS.values()]
        rows.append([f"`{name}`", *(f"{time / plain:.1f}" for time in times)])
    print_table("481 × 321 by kind, over the plain photo's time", ["Function", *inputs.KINDS], rows)


def options() -> None:
    photo = inputs.mirrored(inputs.cat(), inputs.PHOTO)
    counts = 2, 8, 32, 256
    cases = [
        (fs.mean_shift, "spatial_radius", (2, 4, 16, 32), {}),
        (fs.mean_shift, "spatial_radius", (2, 4, 16, 32), {"kernel": "gaussian"}),
        (fs.mean_shift, "range_radius", (1, 4, 16, 64), {}),
        (fs.kmeans, "n_clusters", counts, {}),
        (fs.fcm, "n_clusters", counts, {}),
        (fs.mean_shift_kmeans, "n_clusters", counts, {}),
        (fs.mean_shift_ncut, "n_segments", counts, {}),
        (fs.segment, "n_segments", counts, {}),
    ]
    rows = [
        [
            f"`{function.__name__}` {' '.join(fixed.values())}".strip(),
            f"`{option}`: {', '.join(map(str, values))}",
            ", ".join(cell(partial(function, photo, **fixed, **{option: v})) for v in values),
        ]
        for function, option, values, fixed in cases
        if wanted(function.__name__)
    ]
    print_table("481 × 321 by option", ["Function", "Option", "ms"], rows)


def points() -> None:
    shapes = [(1000, 3, 8), *((100_000, *of) for of in ((3, 8), (1, 8), (20, 8), (200, 8)))]
    shapes += [(100_000, 3, 2), (100_000, 3, 256), (1_000_000, 3, 8)]
    rounds = {"max_iter": 20, "tol": 0, "n_init": 1}
    jobs = {
        "cluster.kmeans": fs.cluster.kmeans,
        "cluster.fcm": fs.cluster.fcm,
        "cluster.fcm, 20 rounds": partial(fs.cluster.fcm, **rounds),
        "cluster.mean_shift": lambda X, _, **options: fs.cluster.mean_shift(X, **options),
    }
    rows = []
    for name, function in jobs.items():
        if wanted(name):
            cells = [cell(job := partial(function, inputs.blobs(*of), of[2])) for of in shapes]
            gain = best(partial(job, n_threads=1)) / best(partial(job, n_threads=2))
            rows.append([f"`{name}`", *cells, f"{gain:.1f}×"])
    header = ["Function", *(f"{n:,} × {d}, {c}" for n, d, c in shapes), "Two threads"]
    print_table("Points × features, clusters; float32, in ms", header, rows)
    shapes, rows = [(1000, 3), (100_000, 3), (100_000, 30), (1_000_000, 3)], []
    for function, squeeze in ((fs.cluster.fkr, 1), (fs.cluster.fke, 0.6)):
        for auto in (False, True) if wanted(name := f"cluster.{function.__name__}") else ():
            sets = [(inputs.outlines(n, c, squeeze), "auto" if auto else c) for n, c in shapes]
            rows.append(
                [f"`{name}`" + ", auto" * auto, *(cell(partial(function, *s)) for s in sets)]
            )
    print_table("Points, shapes; in ms", ["Function", *(f"{n:,}, {c}" for n, c in shapes)], rows)


def interfaces() -> None:
    """Each wrapper beside the plain call that it makes."""
    rows = []

    def compare(name: str, wrapped: Callable, plain: Callable, cases: list) -> None:
        rows.append(
            [name, *(f"{cell(partial(wrapped, x))} / {cell(partial(plain, x))}" for x in cases)]
        )

    tables = [inputs.blobs(count, 3, 8) for count in (1000, 1_000_000)]
    rings = [inputs.outlines(count, 3, 1) for count in (1000, 1_000_000)]
    for estimator, function, arguments, cases in [
        (fs.estimators.FuzzyCMeans, fs.cluster.fcm, [8], tables),
        (fs.estimators.MeanShift, fs.cluster.mean_shift, [], tables),
        (fs.estimators.FuzzyRings, fs.cluster.fkr, [3], rings),
        (fs.estimators.FuzzyEllipses, fs.cluster.fke, [3], rings),
    ]:
        plain = partial(lambda X, run, given: run(X, *given), run=function, given=arguments)
        compare(f"`{estimator.__name__}.fit`", estimator(*arguments).fit, plain, cases)
    photos = [inputs.mirrored(inputs.cat(), inputs.SIZES[size]) for size in ("481 × 321", "12 MP")]
    counted = {"n_clusters": 5}
    for name, given in {
        "mean_shift_filter": {},
        "mean_shift": {},
        "mean_shift_kmeans": counted,
        "fcm": counted,
    }.items():
        lazy = partial(getattr(fs.dask, name), **given)
        chunked = partial(
            lambda x, run: run(da.from_array(x, 1024, name=False)).compute(), run=lazy
        )
        compare(f"`dask.{name}`", chunked, partial(getattr(fs, name), **given), photos)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("small.jpg", "large.jpg")]
        for path, photo in zip(files, photos, strict=True):
            fs.io.write_image(path, photo)
        python = partial(subprocess.run, check=True, capture_output=True, cwd=folder)
        command = [sys.executable, "-m", "fuzzyseg", "segment", "--overwrite", "-o", "labels.png"]
        loaded = dict(zip(files, photos, strict=True))
        compare(
            "`fuzzyseg segment`",
            lambda f: python([*command, f]),
            lambda f: fs.segment(loaded[f]),
            files,
        )
        imports = [
            cell(partial(python, [sys.executable, "-c", f"import {m}"]))
            for m in ("fuzzyseg", "numpy")
        ]
    rows.append(["`import fuzzyseg` / `import numpy`", " / ".join(imports), ""])
    print_table(
        "Through the wrapper / the plain call, in ms", ["Interface", "Small", "Large"], rows
    )


TABLES = {table.__name__: table for table in (sizes, kinds, options, points, interfaces)}

if __name__ == "__main__":
    print_setting()
    warnings.simplefilter("ignore")
    for name in [name for name in sys.argv[1:] if name in TABLES] or TABLES:
        TABLES[name]()
