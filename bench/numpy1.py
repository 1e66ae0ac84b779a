"""Peers that need NumPy 1, run in an environment of their own, which is made on first use.

Run as a script inside that environment, it answers one pickled request.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import Any

import numpy as np

ENVIRONMENT = Path(__file__).parents[1] / ".venv-numpy1"


def call(function: str, arrays: list[np.ndarray], **options: Any) -> list[tuple[float, np.ndarray]]:
    """Milliseconds and the result of a function below, for each array."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    python, ready = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "ready"
    if not ready.exists():
        venv.create(ENVIRONMENT, with_pip=True)
        install = [python, "-m", "pip", "install", "--quiet"]
        for packages in (
            "numpy<2 setuptools wheel fuzzy-c-means",
            "--no-build-isolation pymeanshift",
        ):
            subprocess.run([*install, *packages.split()], check=True, env=environment)
        ready.touch()
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "in"), *arrays)
        request = pickle.dumps((function, folder, options))
        subprocess.run([python, __file__], input=request, check=True, env=environment)
        with np.load(Path(folder, "out.npz")) as out:
            return [(elapsed, out[f"arr_{i}"]) for i, elapsed in enumerate(out["times"])]


def edison(image: np.ndarray, radii: tuple[int, float], min_size: int, level: int) -> np.ndarray:
    import pymeanshift

    return pymeanshift.segment(image, *radii, min_size, level)[1]


def fuzzy_c_means(X: np.ndarray, start: list[list[float]], m: float, rounds: int) -> np.ndarray:
    from fcmeans import FCM

    class FromStart(FCM):
        def _seed_centers(self, X: np.ndarray) -> np.ndarray:
            return np.array(start, X.dtype)

    model = FromStart(n_clusters=len(start), m=m, max_iter=rounds, error=1e-9, init="k-means++")
    model.fit(X)
    return model.centers


def _answer() -> None:
    function, folder, options = pickle.load(sys.stdin.buffer)
    times, results = [], []
    for array in np.load(Path(folder, "in.npz")).values():
        start = time.perf_counter()
        results.append(globals()[function](array, **options))
        times.append(1e3 * (time.perf_counter() - start))
    np.savez(Path(folder, "out"), *results, times=times)


if __name__ == "__main__":
    _answer()
