"""`fuzzyseg filter`."""

from pathlib import Path
from typing import Any

import click

from fuzzyseg.cli import _options
from fuzzyseg.cli._batch import Batch, Outputs, main_output
from fuzzyseg.cli._inputs import Reading
from fuzzyseg.cli._messages import plain_messages
from fuzzyseg.cli._methods import Call
from fuzzyseg.cli._scheduler import scheduler_for
from fuzzyseg.io import write_image
from fuzzyseg.io._write import IMAGE_SUFFIXES

EXAMPLES = """\b
Examples:
  fuzzyseg filter photo.jpg -o smooth.png
  fuzzyseg filter frames/ --range-radius 12 -o smooth/ --format png
  fuzzyseg filter scene.tif --chunks 2048 -o smooth.zarr
"""


@click.command("filter", epilog=EXAMPLES)
@click.argument("inputs", nargs=-1, required=True, type=_options.PATH)
@click.option("-o", "--output", metavar="PATH", help="By default NAME-filtered.tif.")
@_options.output_format(IMAGE_SUFFIXES)
@_options.overwrite
@_options.as_json
@_options.reading
@_options.filtering
@_options.streaming
def filter_command(
    inputs: tuple[Path, ...],
    output: str | None,
    suffix: str | None,
    overwrite: bool,
    as_json: bool,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Smooth images by mean shift, and keep their edges, depth and place."""
    reading = Reading.taken_from(options)
    streams = reading.chunks is not None

    def filter_one(source: Path, outputs: Outputs) -> dict[str, object]:
        image = reading.image(source)
        filtered = call(image)
        if reading.channel_order == "bgr":  # the output's channels stay in the input's order
            image.channel_order = "rgb"
        write_image(outputs["output"], filtered, like=image, overwrite=overwrite)
        return {"shape": image.data.shape}

    with plain_messages():
        call = Call.of("mean_shift_filter", options, streams)
        wanted = main_output(output, IMAGE_SUFFIXES, "-filtered", suffix, streams)
        batch = Batch(inputs, [reading.mask], {"output": wanted}, overwrite)
        with scheduler_for(reading.chunks, scheduler, options["n_threads"]):
            batch.run(filter_one, as_json)
