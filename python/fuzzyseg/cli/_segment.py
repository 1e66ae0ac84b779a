"""`fuzzyseg segment`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from fuzzyseg import _render, io
from fuzzyseg._image import Image
from fuzzyseg._types import Array
from fuzzyseg.cli import _options
from fuzzyseg.cli._batch import Batch, Outputs, Wanted, main_output
from fuzzyseg.cli._inputs import Reading
from fuzzyseg.cli._messages import plain_messages
from fuzzyseg.cli._methods import METHODS, Call, MethodName
from fuzzyseg.cli._options import PATH
from fuzzyseg.cli._scheduler import scheduler_for
from fuzzyseg.io._polygons import POLYGON_SUFFIXES, check_mappable
from fuzzyseg.io._table import TABLE_SUFFIXES
from fuzzyseg.io._write import LABEL_SUFFIXES, PICTURE_SUFFIXES

EPILOG = f"""Methods: {", ".join(METHODS)}.

\b
Examples:
  fuzzyseg segment photo.jpg -o labels.png --overlay outlines.png
  fuzzyseg segment t1.nii.gz --method fcm -n 3 --nodata 0 -o tissues.nii.gz
  fuzzyseg segment cells/ --method split_objects -o labels/ --table tables/
  fuzzyseg segment scene.tif --chunks 2048 -o regions.tif
"""
SHOWN_SUFFIXES = (*PICTURE_SUFFIXES, ".tif", ".tiff")
EXTRAS = {
    "overlay": (SHOWN_SUFFIXES, "-overlay", ".png"),
    "mean_color": (SHOWN_SUFFIXES, "-mean", ".png"),
    "table": (TABLE_SUFFIXES, "", ".csv"),
    "polygons": (POLYGON_SUFFIXES, "", ".geojson"),
}
DRAWINGS: dict[str, Callable[[Array, Array], Array]] = {
    "overlay": _render.outlined,
    "mean_color": _render.in_mean_colors,
}


@click.command(epilog=EPILOG)
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@click.option("--method", type=MethodName(), help="By default segment; mean_shift with --chunks.")
@click.option("-o", "--output", metavar="PATH", help=f"The labels: {' '.join(LABEL_SUFFIXES)}.")
@_options.output_format(LABEL_SUFFIXES)
@click.option("--overlay", metavar="PATH", help="A picture with the outlines drawn on it.")
@click.option("--mean-color", metavar="PATH", help="A picture of each label in its mean colour.")
@click.option(
    "--table", metavar="PATH", help="Each label's size, centroid, means and ellipse: .csv."
)
@click.option("--polygons", metavar="PATH", help="Each label's outline: .geojson.")
@_options.overwrite
@_options.as_json
@_options.reading
@_options.segmenting
@_options.streaming
def segment(
    inputs: tuple[Path, ...],
    method: str | None,
    output: str | None,
    suffix: str | None,
    overwrite: bool,
    as_json: bool,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Segment images, or the images in folders, and write their labels.

    For several images each output is a folder. Without any output, the labels go to
    NAME-labels.tif in the current folder.
    """
    reading = Reading.taken_from(options)
    streams = reading.chunks is not None
    paths = {name: options.pop(name) for name in EXTRAS}
    wanted = {name: Wanted(path, *EXTRAS[name]) for name, path in paths.items() if path}
    with plain_messages():
        if streams and wanted:
            raise ValueError(
                f"--chunks writes only labels, so no --{min(wanted).replace('_', '-')}"
            )
        if output or not wanted:
            labels = main_output(output, LABEL_SUFFIXES, "-labels", suffix, streams)
            wanted = {"output": labels, **wanted}
        call = Call.of(method or ("mean_shift" if streams else "segment"), options, streams)
        others = reading.mask, options["foreground"], options["regions"]
        batch = Batch(inputs, others, wanted, overwrite)
        with scheduler_for(reading.chunks, scheduler, options["n_threads"]):
            batch.run(partial(_segment_one, reading, call, overwrite), as_json)


def _segment_one(
    reading: Reading, call: Call, overwrite: bool, source: Path, outputs: Outputs
) -> dict[str, object]:
    image, arrays = reading.image(source), {}
    if "polygons" in outputs:
        check_mappable(len(image.spatial_shape), image)
    if "foreground" in call.keywords:
        arrays["foreground"] = reading.nonzero(call.keywords["foreground"], image)
    if "regions" in call.keywords:
        arrays["regions"] = reading.labels(call.keywords["regions"], image)
    labels = call(image, **arrays)
    for name, path in outputs.items():
        if name == "output":
            io.write_labels(path, labels, like=image, overwrite=overwrite)
        elif name == "table":
            io.write_table(path, labels, image, overwrite=overwrite)
        elif name == "polygons":
            io.write_polygons(path, labels, like=image, overwrite=overwrite)
        else:
            rgb = Image(DRAWINGS[name](_render.as_rgb(image), labels))
            io.write_image(path, rgb, like=image if labels.ndim == 2 else None, overwrite=overwrite)
    facts: dict[str, object] = {"method": call.function.__name__, "shape": labels.shape}
    # Counting a streamed result would compute it again.
    return facts if reading.chunks else {**facts, "n_labels": int(labels.max())}
