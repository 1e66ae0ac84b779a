"""Options that commands share. Those of the methods have the names of their parameters."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from fuzzyseg.io._read import MAX_BYTES

Decorator = Callable[[Any], Any]
PATH = click.Path(path_type=Path, readable=False)


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """A value that a function parses, or one of some words."""

    def __init__(self, name: str, parse: Callable[[str], object], *words: str) -> None:
        self.name, self.parse, self.words = "|".join([name, *words]), parse, words

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return value if value in self.words else self.parse(value)
        except ValueError:
            self.fail(f"{value!r} is not {self.name}", param, ctx)


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


def _counts(text: str) -> int | range:
    first, dash, last = text.partition("-")
    return range(int(first), int(last) + 1) if first and dash else int(text)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


NUMBER_OR_AUTO = Parsed("X", float, "auto")

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, an object a line.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace existing outputs.")
axes = click.option("--axes", help="A letter for each stored axis, such as ZYX or CYX.")
frame = click.option("--frame", type=int, help="The time point or page of a stack, from 0.")
threads = click.option("--threads", "n_threads", type=int, help="By default, one for each core.")
max_bytes = click.option("--max-bytes", default=MAX_BYTES, help="Refuse files that decode to more.")
COUNT_HELP = "Classes, segments or objects. 4 if the method cannot work it out."
color_space = click.option("--color-space", type=click.Choice(["auto", "lab", "luv", "raw"]))

reading = together(
    click.option("--nodata", type=float, help="Leave out pixels of this value."),
    click.option("--mask", type=PATH, help="A picture that is non-zero where there is data."),
    axes,
    frame,
    click.option("--spacing", type=Parsed("X,X[,X]", _numbers), help="A pixel's size, by axis."),
    click.option("--channel-order", type=click.Choice(["rgb", "bgr", "bands"])),
    click.option("--channel-weights", type=Parsed("X,X,...", _numbers, "standardize")),
    click.option("--value-range", type=Parsed("LOW,HIGH", _numbers)),
    max_bytes,
)

streaming = together(
    click.option(
        "--chunks", type=int, help="Stream the scene in chunks of this many pixels a side."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="With --chunks: a Dask cluster's."),
)

filtering = together(
    click.option("--spatial-radius", type=float, help="Mean shift: in pixels."),
    click.option("--range-radius", type=NUMBER_OR_AUTO, help="Mean shift: in CIELAB or raw units."),
    click.option("--kernel", type=click.Choice(["flat", "gaussian"]), help="Mean shift."),
    click.option("--quality", type=click.Choice(["exact", "fast"]), help="Mean shift."),
    click.option("--max-iter", type=int, help="The most rounds or steps."),
    click.option("--tol", type=float, help="Stop at a step this small."),
    color_space,
    threads,
)

segmenting = together(
    click.option("-n", "--count", type=Parsed("N|N-M", _counts, "auto"), help=COUNT_HELP),
    click.option("--threshold", type=float, help="segment: the level to cut at, from 0 to 1."),
    click.option("--scorer", type=click.Choice(["auto", "classic"]), help="Of merges."),
    click.option("--min-size", type=Parsed("N", int, "auto"), help="The smallest region."),
    click.option("--regions", type=PATH, help="mean_shift_kmeans and _ncut: labels to reuse."),
    click.option("-m", "--m", type=NUMBER_OR_AUTO, help="The fuzzifier."),
    click.option("--location-weight", type=float, help="kmeans, fcm: how much position counts."),
    click.option("--smoothing", type=NUMBER_OR_AUTO, help="fcm: a radius in pixels."),
    click.option("--bias-field", is_flag=True, default=None, help="fcm: take out shading."),
    click.option(
        "--init",
        type=Parsed("X,X,...", _numbers),
        multiple=True,
        help="kmeans, fcm: a colour to start from. Give one for each class.",
    ),
    click.option("--foreground", type=PATH, help="A picture that is non-zero on the objects."),
    click.option("--polarity", type=click.Choice(["auto", "bright", "dark"]), help="Of objects."),
    click.option("--flatten/--no-flatten", default=None, help="Take out uneven light first."),
    click.option("--fill-holes/--no-fill-holes", default=None, help="In objects."),
    click.option("--seed", "rng", type=int, help="Of random starts."),
    filtering,
)


def output_format(suffixes: Sequence[str]) -> Decorator:
    return click.option(
        "--format",
        "suffix",
        type=click.Choice([suffix[1:] for suffix in suffixes]),
        metavar="SUFFIX",
        callback=lambda _context, _option, name: name and f".{name}",
        help="Of outputs in a folder. By default tif, or that of a NIfTI, npy or Zarr input.",
    )
