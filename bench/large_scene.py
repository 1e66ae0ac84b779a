"""A scene the size of a Sentinel-2 tile, streamed from the command line.

Reports its time and peak memory beside the same command on a corner that fits in memory. It then
repeats the run on a local cluster, kills a worker on the way, and compares the labels.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import distributed
import numpy as np
import rasterio
from rasterio.windows import Window

import datasets
import fuzzyseg as fs
from report import print_setting, print_table, timed

SIDE, CORNER, CHUNK, BLOCK = 10_980, 4096, 2048, 512
NOISE = 40  # about the sensor's own, so that no two repeats are alike
CASES = [
    ("fcm", {"n_clusters": 5}),
    ("mean_shift_kmeans", {"n_clusters": 5}),
    ("mean_shift", {"range_radius": 60, "min_size": 10}),
    ("mean_shift", {}),
]


def write_scene(path: Path, side: int) -> None:
    """Four Landsat bands, mirrored over and over, with a wedge of nodata as at a swath's edge."""
    with rasterio.open(datasets.require("satellite") / "l8_B2-B7_stack.tif") as source:
        patch, profile = source.read([1, 2, 3, 4])[:, 50:-50, 50:-50], source.profile
    assert patch.all()
    pattern = np.pad(patch, [(0, 0), *((0, n) for n in patch.shape[1:])], "symmetric")
    profile |= {"width": side, "height": side, "count": 4, "compress": "deflate", "zlevel": 1}
    profile |= {"tiled": True, "blockxsize": BLOCK, "blockysize": BLOCK, "interleave": "pixel"}
    rng, columns = np.random.default_rng(0), np.arange(side)
    with rasterio.open(path, "w", photometric="minisblack", **profile) as scene:
        for top in range(0, side, BLOCK):
            rows = np.arange(top, min(top + BLOCK, side))
            strip = pattern.take(rows, 1, mode="wrap").take(columns, 2, mode="wrap")
            strip += rng.integers(0, 3 * NOISE, strip.shape, np.uint16)
            strip[:, 4 * columns + rows[:, np.newaxis] < side // 2] = 0
            scene.write(strip, window=Window(0, top, side, len(rows)))


def run(*arguments: object, meanwhile: Callable[[], None] = lambda: None) -> tuple[float, float]:
    """Seconds, and peak resident gigabytes."""
    command = [sys.executable, "-m", "fuzzyseg", "segment", "--overwrite", *map(str, arguments)]
    # A small go-between, since a child's peak starts from its parent's.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", measure, *command], stdout=subprocess.PIPE) as job:
        meanwhile()
        kibibytes = int(job.communicate()[0])
    return time.perf_counter() - start, kibibytes * 1024 / 1e9


def same_labels(first: Path, second: Path) -> bool:
    a, b = (fs.io.read_image(path, chunks=CHUNK).data for path in (first, second))
    return bool((a == b).all())


def with_a_killed_worker(scene: Path, output: Path) -> float:
    options = {"threads_per_worker": 1, "dashboard_address": None, "silence_logs": 60}
    with distributed.LocalCluster(n_workers=2, host="127.0.0.1", **options) as cluster:

        def kill_one() -> None:
            tasks = cluster.scheduler.tasks
            while not any("find_regions" in str(k) and t.who_has for k, t in tasks.copy().items()):
                time.sleep(0.1)
            time.sleep(3)
            os.kill(cluster.workers[0].pid, signal.SIGKILL)

        address = cluster.scheduler_address
        arguments = scene, "-o", output, "--chunks", CHUNK, "--scheduler", address
        return run(*arguments, meanwhile=kill_one)[0]


def main() -> None:
    print_setting()
    with tempfile.TemporaryDirectory() as folder:
        scene, corner, labels, other = (Path(folder, f"{name}.tif") for name in "abcd")
        write_scene(scene, SIDE)
        write_scene(corner, CORNER)
        image, rows = fs.io.read_image(corner), []
        for method, options in CASES:
            flags = [f"--{name}={value}".replace("_", "-") for name, value in options.items()]
            flags = [flag.replace("n-clusters", "count") for flag in flags]
            call, _ = timed(partial(getattr(fs, method), image, **options))
            whole, _ = run(corner, "--method", method, *flags, "-o", labels)
            seconds, peak = run(scene, "--method", method, *flags, "-o", labels, "--chunks", CHUNK)
            count = int(fs.io.read_image(labels, chunks=CHUNK).data.max())
            per_pixel = 1e9 * seconds / SIDE**2, 1e9 * whole / CORNER**2, 1e6 * call / CORNER**2
            figures = f"{count:,}", f"{seconds:.1f}", f"{peak:.2f}", *map(round, per_pixel)
            rows.append([" ".join([method, *flags]), *figures])
        header = ["Method", "Labels", "s", "Peak GB", "ns a pixel", "In memory", "The call alone"]
        print_table(f"{SIDE} × {SIDE} × 4 uint16, in chunks of {CHUNK}", header, rows)
        seconds = with_a_killed_worker(scene, other)
        print(f"With a killed worker: {seconds:.1f} s, same labels: {same_labels(labels, other)}")


if __name__ == "__main__":
    main()
