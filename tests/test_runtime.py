"""SIMD tiers, forks, signals and imports: what needs a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import fuzzyseg as fs

TIERS = ["baseline", "avx2", "avx512"]
LOWER_TIERS = TIERS[: TIERS.index(fs.info()["simd"])]
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )


def output_of(script, **environment):
    done = python("-c", script, **environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("tier", LOWER_TIERS)
def test_kernels_on_lower_tiers(tier):
    assert output_of("import fuzzyseg; print(fuzzyseg.info()['simd'])", FUZZYSEG_SIMD=tier) == tier
    kernels = Path(__file__).with_name("kernels")
    done = python("-m", "pytest", "-q", "-p", "no:cacheprovider", kernels, FUZZYSEG_SIMD=tier)
    assert done.returncode == 0, done.stdout


def test_an_unknown_tier_is_an_error():
    assert "FUZZYSEG_SIMD must be" in python("-c", "import fuzzyseg", FUZZYSEG_SIMD="fast").stderr


def test_default_threads_follow_openmp():
    script = "import fuzzyseg; print(fuzzyseg.info()['threads'])"
    assert output_of(script, OMP_NUM_THREADS="3") == ("3" if fs.info()["openmp"] else "1")


def test_import_loads_only_numpy():
    loaded = output_of("import sys, fuzzyseg; print(*sys.modules)").split()
    assert not {"scipy", "skimage", "click", "PIL", "tifffile", "imagecodecs"} & set(loaded)


WORK = """
import os, signal, numpy as np
def work():
    import fuzzyseg as fs
    return fs.mean_shift(np.arange(90_000).reshape(300, 300) // 30_000, n_threads=2).max()
"""
FORK = """
if os.fork() == 0:
    signal.alarm(20)
    os._exit(work())
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
OTHER_LIBRARY = """
import ctypes
gomp = ctypes.CDLL("libgomp.so.1")
gomp.GOMP_parallel(ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None), None, 2, 0)
"""


@POSIX
def test_a_forked_child_works_after_our_threads():
    assert output_of(WORK + "work()" + FORK) == "3"


@pytest.mark.skipif(sys.platform != "linux", reason="needs libgomp")
def test_a_forked_child_works_after_the_threads_of_another_library():
    assert output_of(WORK + OTHER_LIBRARY + FORK) == "3"


@POSIX
def test_a_signal_stops_a_kernel_and_other_threads_run_meanwhile():
    script = """
import os, signal, threading, numpy as np, fuzzyseg as fs
X = np.random.default_rng(0).random((100_000, 3))
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.alarm(20)
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    fs.cluster.fcm(X, 8, max_iter=10**9, tol=0)
except KeyboardInterrupt:
    print("stopped")
"""
    assert output_of(script) == "stopped"
