"""Time fuzzyseg beside its peers on each SIMD tier: python bench/peers.py [CASE ...]

A tier runs in a process of its own, and times the peers again.
"""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from matplotlib.figure import Figure

import datasets
import fuzzyseg as fs
from races import CASES, Race
from report import print_setting, print_table

TIERS = {"avx512": "AVX-512", "avx2": "AVX2"}


def run(names: list[str]) -> list[Race]:
    print_setting()
    races = []
    for case, folder in CASES.items():
        if names and case.__name__ not in names:
            continue
        if folder and datasets.folder(folder) is None:
            print(f"Skipped {case.__name__}: set FUZZYSEG_DATA to a folder that holds {folder}.")
            continue
        races += case()
    return races


def ratio(race: Race) -> float:
    return min(race.peers.values()) / race.ours


def table(tier: str, races: list[Race]) -> None:
    rows = []
    for race in races:
        ranked = sorted(race.peers.items(), key=lambda peer: peer[1])
        peers = "; ".join(f"{peer} {time:,.{int(time < 10)}f}" for peer, time in ranked)
        rows.append([race.work, f"{race.ours:.1f}", peers, f"{ratio(race):.1f}×", race.agreement])
    print_table(tier, ["Work", "fuzzyseg (ms)", "Peers (ms)", "Ratio", "Answers"], rows)


def chart(results: dict[str, list[Race]], path: str) -> None:
    figure = Figure((8, 6), layout="constrained")
    ax, height = figure.subplots(), 0.8 / len(results)
    for place, (tier, races) in enumerate(results.items()):
        rows, ratios = np.arange(len(races)) + place * height, np.array([*map(ratio, races)])
        bars = ax.barh(rows, ratios - 1, height, left=1, label=tier)
        ax.bar_label(bars, [f"{value:.{int(value < 10)}f}×" for value in ratios], padding=2, size=8)
    ax.set_yticks(rows - 0.4 + height / 2, [race.work.replace("`", "") for race in races])
    ax.set(xscale="log", xlabel="Times as fast as the fastest peer", yinverted=True)
    ax.axvline(1, color="black", linewidth=1)
    ax.margins(x=0.12)
    ax.legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=", ".join(case.__name__ for case in CASES))
    parser.add_argument("--chart", metavar="PATH", help="draw the ratios to this file")
    arguments, results = parser.parse_args(), {}
    best = fs.info()["simd"]
    for tier in TIERS if best == "avx512" else [best]:
        os.environ["FUZZYSEG_SIMD"] = tier
        name = TIERS.get(tier, tier)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            results[name] = process.submit(run, arguments.cases).result()
        table(name, results[name])
    if arguments.chart:
        chart(results, arguments.chart)


if __name__ == "__main__":
    main()
