"""How long Ctrl-C waits, and what a busy neighbour costs: python bench/neighbors.py [CASE ...]

Needs POSIX timers.
"""

import signal
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

import fuzzyseg as fs
import inputs
from report import print_setting, print_table, timed

PATIENCE = 25  # seconds, after which a call is stopped


def longest_wait(job: Callable[[], object]) -> float:
    """The longest time in which no signal's handler could run."""
    times = [time.perf_counter()]

    def note(*_: object) -> None:
        times.append(time.perf_counter())
        if times[-1] - times[0] > PATIENCE:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise TimeoutError

    signal.signal(signal.SIGALRM, note)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    with suppress(TimeoutError):
        job()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return np.diff([*times, time.perf_counter()]).max()


def long_calls() -> dict[str, Callable[[], object]]:
    size = inputs.SIZES["12 MP"]
    photo, cells = inputs.mirrored(inputs.cat(), size), inputs.mirrored(inputs.cells(), size)
    rows, columns = np.ogrid[: size[0], : size[1]]

    def two_discs(radius: float) -> np.ndarray:
        return np.hypot(rows - 1500, np.abs(columns - 2000) - 900) < radius

    labels, colors = fs.mean_shift(photo, quality="fast"), photo.reshape(-1, 3).astype(np.float32)
    sparse, volume = labels * np.int64(100_003), inputs.volume(inputs.cat())
    return {
        "segment": partial(fs.segment, photo),
        "mean_shift": partial(fs.mean_shift, photo),
        "widest window": partial(fs.mean_shift_filter, volume.data[:, :24], 32, channel_axis=None),
        "mean_shift_kmeans": partial(fs.mean_shift_kmeans, photo, 5, regions=sparse),
        "mean_shift_ncut": partial(fs.mean_shift_ncut, photo),
        "ncut": partial(fs.ncut, photo, 2),
        "fcm": partial(fs.fcm, photo, 5, smoothing="auto", bias_field=True),
        "split_objects": partial(fs.split_objects, cells),
        "one clump": partial(
            fs.split_objects, two_discs(1000) * photo[..., 0], foreground=two_discs(1000)
        ),
        "too few objects": partial(fs.split_objects, two_discs(800), 1),
        "fcre": partial(fs.fcre, cells, 4, foreground=cells[..., 0] > 60),
        "match_labels": partial(fs.match_labels, labels, np.roll(sparse, 3, axis=1)),
        "measure": partial(fs.measure, sparse, photo),
        "cluster.kmeans": partial(
            fs.cluster.kmeans, colors, 64, init=np.zeros((64, 3)), max_iter=5
        ),
        "cluster.mean_shift": partial(fs.cluster.mean_shift, colors, 10),
        "cluster.fke": partial(fs.cluster.fke, inputs.outlines(12_000_000, 30, 1), "auto"),
    }


def beside_a_busy_program() -> list[list[str]]:
    photo = inputs.mirrored(inputs.cat(), inputs.PHOTO)
    jobs = {
        "fcm": partial(fs.fcm, photo, 5),
        "mean_shift": partial(fs.mean_shift, photo),
        "segment": partial(fs.segment, photo),
    }

    def mean(job: Callable[[], object]) -> str:
        return f"{np.mean([timed(job)[0] for _ in range(50)]):.0f}"

    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            return [
                [f"`{name}`", mean(partial(job, n_threads=1)), mean(job)]
                for name, job in jobs.items()
            ]
        finally:
            busy.kill()


def main() -> None:
    print_setting()
    warnings.simplefilter("ignore")
    calls = {name: job for name, job in long_calls().items() if name in (sys.argv[1:] or [name])}
    rows = [[name, f"{longest_wait(job):.2f}"] for name, job in calls.items()]
    print_table("The longest wait for Ctrl-C at 12 megapixels", ["Call", "Seconds"], rows)
    header = ["Function", "One thread", "Default threads"]
    print_table("Beside a busy program, mean ms", header, beside_a_busy_program())


if __name__ == "__main__":
    main()
