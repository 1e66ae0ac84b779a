"""SIMD tiers, forks, signals and imports: what needs a process of its own."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import fuzzyseg as fs
from samples import METHODS, photo

TIERS = ["baseline", "avx2", "avx512"]
LOWER_TIERS = TIERS[: TIERS.index(fs.info()["simd"])]
POSIX = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
MEASURES_MEMORY = pytest.mark.skipif(
    sys.platform != "linux" or "ASAN_OPTIONS" in os.environ, reason="needs glibc's own allocator"
)


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=600
    )


def output_of(script, **environment):
    done = python("-c", script, **environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.skipif(not LOWER_TIERS, reason="this is the lowest tier")
def test_kernels_on_lower_tiers():
    def run(tier):
        assert (
            output_of("import fuzzyseg; print(fuzzyseg.info()['simd'])", FUZZYSEG_SIMD=tier) == tier
        )
        command = (
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            Path(__file__).with_name("kernels"),
        )
        return python(
            *command, FUZZYSEG_SIMD=tier, OMP_WAIT_POLICY="passive", OPENBLAS_NUM_THREADS="1"
        )

    with ThreadPoolExecutor() as pool:
        for done in pool.map(run, LOWER_TIERS):
            assert done.returncode == 0, done.stdout


def test_an_unknown_tier_is_an_error():
    assert "FUZZYSEG_SIMD must be" in python("-c", "import fuzzyseg", FUZZYSEG_SIMD="fast").stderr


def test_default_threads_follow_openmp():
    script = "import fuzzyseg; print(fuzzyseg.info()['threads'])"
    assert output_of(script, OMP_NUM_THREADS="3") == ("3" if fs.info()["openmp"] else "1")


@pytest.mark.skipif(sys.platform != "linux", reason="needs CPU affinity")
def test_default_threads_follow_the_affinity_and_threadpoolctl():
    script = """
import os, fuzzyseg as fs, threadpoolctl
with threadpoolctl.threadpool_limits(1):
    print(fs.info()["threads"])
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(fs.info()["threads"])
"""
    assert output_of(script).split() == ["1", "1"]


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cgroup": "0::/\n", "cpu.max": "250000 100000"}, 3),
        ({"cgroup": "0::/a/b\n", "a/cpu.max": "50000 100000", "a/b/cpu.max": "max 100000"}, 1),
        (
            {
                "cgroup": "5:cpuset:/\n4:cpu,cpuacct:/docker/a\n",
                "cpu/cpu.cfs_quota_us": "200",
                "cpu/cpu.cfs_period_us": "100",
            },
            2,
        ),
        (
            {"cgroup": "4:cpu:/\n", "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"},
            None,
        ),
        ({}, None),
    ],
)
def test_a_containers_quota(files, cores, tmp_path):
    for name, text in files.items():
        path = tmp_path / ("proc/self" if name == "cgroup" else "sys/fs/cgroup") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert fs._core.cpu_quota(str(tmp_path)) == (cores or 2**31 - 1)


def test_many_threads_may_call_at_once():
    methods, picture = [*METHODS.values()] * 3, photo()
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda method: method(picture), methods))
    for method, labels in zip(methods, results, strict=True):
        assert_array_equal(labels, method(picture))


@pytest.mark.parametrize("rows", [20, 3000])
def test_python_may_exit_while_a_daemon_thread_is_in_a_kernel(rows):
    """The short call ends during the shutdown, and the long one looks for signals."""
    script = f"""
import threading, time, numpy as np, fuzzyseg as fs
class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)
        print("done")
def work(image, mean_shift=fs.mean_shift):
    while True:
        mean_shift(image)
time.slow_exit = SlowExit()
threading.Thread(target=work, args=[np.random.random(({rows}, 1000))], daemon=True).start()
time.sleep(0.2)
"""
    assert output_of(script) == "done"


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


@POSIX
def test_a_forked_child_reads_although_another_thread_was_reading(tmp_path):
    fs.io.write_image(tmp_path / "a.png", photo()[:3])
    script = f"""
import os, signal, threading, time, PIL.Image, fuzzyseg as fs
def work():
    return len(fs.io.read_image({str(tmp_path / "a.png")!r}).data)
work()
opening, plain_open = threading.Event(), PIL.Image.open
def slow_open(*arguments, **options):
    opening.set(), time.sleep(0.1)
    return plain_open(*arguments, **options)
PIL.Image.open = slow_open
threading.Thread(target=work).start()
opening.wait()
"""
    assert output_of(script + FORK) == "3"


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


@POSIX
def test_pools_work_after_the_parent_has_used_threads():
    script = """
import multiprocessing, joblib, signal, numpy as np, fuzzyseg as fs
signal.alarm(100)
image = np.arange(90_000).reshape(300, 300) // 30_000
fs.mean_shift(image, n_threads=2)
with multiprocessing.get_context("fork").Pool(2) as pool:
    results = pool.map(fs.mean_shift, [image] * 2)
results += joblib.Parallel(2)([joblib.delayed(fs.mean_shift)(image)] * 2)
print(*map(np.max, results))
"""
    assert output_of(script) == "3 3 3 3"


STATUS = """
import ctypes, gc, re, resource, sys, numpy as np, fuzzyseg as fs
def size(field):
    return 1024 * int(re.search(field + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@MEASURES_MEMORY
def test_running_out_of_memory_is_a_memory_error():
    """Each box of this filter copies its surroundings, inside the parallel region."""
    script = """
volume = fs.Image(np.random.default_rng(0).random((16, 16, 16, 40), "f4"), channel_axis=-1)
fs.mean_shift_filter(volume, 1, n_threads=2)
resource.setrlimit(resource.RLIMIT_AS, (size("VmSize") + 2**24, resource.RLIM_INFINITY))
try:
    fs.mean_shift_filter(volume, 16, n_threads=2)
except MemoryError as error:
    print(error, fs.mean_shift(volume, 1, n_threads=2).shape)
"""
    assert output_of(STATUS + script) == "std::bad_alloc (16, 16, 16)"


@MEASURES_MEMORY
def test_memory_does_not_grow_over_ten_thousand_calls():
    script = """
image, X = np.random.default_rng(0).random((8, 9, 3)), np.random.default_rng(0).random((30, 2))
def work(rounds):
    for _ in range(rounds):
        labels = fs.mean_shift(image, 2, min_size=4)
        fs.mean_shift_filter(image, 2), fs.paint(labels, image), fs.measure(labels)
        fs.fcm(image, 2, full_output=True).memberships, fs.segment(image), fs.ncut(image, 2)
        fs.split_objects(labels > 1), fs.cluster.fkr(X, 1, n_init=1), fs.cluster.mean_shift(X)
class Heap(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_int * 10)]
mallinfo = ctypes.CDLL(None).mallinfo
mallinfo.restype = Heap
def in_use():
    gc.collect(), getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
    counts = mallinfo().counts
    return counts[4] + counts[7]  # mapped, and in the heap
for _ in range(4):
    before = in_use()
    work(250)
    print(in_use() - before)
"""
    growths = output_of(STATUS + script, PYTHONMALLOC="malloc").split()
    # Caches fill at first. A leak of one small block in each call would show in every quarter.
    assert min(map(int, growths)) < 16 * 2500
