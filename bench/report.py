"""Timing, and tables in Markdown."""

import platform
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import fuzzyseg as fs

Result = TypeVar("Result")


def timed(call: Callable[[], Result]) -> tuple[float, Result]:
    """Milliseconds for one call, and its result."""
    start = time.perf_counter()
    result = call()
    return 1e3 * (time.perf_counter() - start), result


def fastest(call: Callable[[], Result], seconds: float = 1) -> tuple[float, Result]:
    """The best of at least three calls, and of as many as fit in the time."""
    time.sleep(0.2)  # lets the previous library's threads stop spinning
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1e3 * seconds:
        elapsed, result = timed(call)
        times.append(elapsed)
    return min(times), result


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def print_setting() -> None:
    print(f"{platform.machine()}, Python {platform.python_version()}, {fs.info()}")
