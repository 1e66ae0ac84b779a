"""`fuzzyseg compare`."""

from pathlib import Path
from typing import Any

import click

from fuzzyseg._render import as_rgb
from fuzzyseg.cli import _options
from fuzzyseg.cli._inputs import Reading
from fuzzyseg.cli._messages import plain_messages, report
from fuzzyseg.cli._methods import METHODS, SHAPE_METHODS, Call, MethodName
from fuzzyseg.cli._sheet import Panel, trial_of, write_sheet
from fuzzyseg.io._destination import check_destination, identities
from fuzzyseg.io._write import PICTURE_SUFFIXES

EXAMPLES = """\b
Examples:
  fuzzyseg compare photo.jpg -o sheet.png
  fuzzyseg compare cells.tif -n 5 --method split_objects --method fcre -o sheet.png
"""
USUAL = [name for name in METHODS if name not in ("ncut", *SHAPE_METHODS)]
COLUMNS = 4


@click.command(epilog=EXAMPLES)
@click.argument("source", metavar="IMAGE", type=_options.PATH)
@click.option("-o", "--output", type=_options.PATH, help="By default NAME-compare.png.")
@click.option(
    "--method",
    "methods",
    type=MethodName(),
    multiple=True,
    default=USUAL,
    help=f"Give it once for each. By default {', '.join(USUAL)}.",
)
@click.option("-n", "--count", type=click.IntRange(1), help=_options.COUNT_HELP)
@_options.overwrite
@_options.as_json
@_options.reading
@_options.color_space
@_options.threads
def compare(
    source: Path,
    output: Path | None,
    methods: tuple[str, ...],
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Run several methods on an image, and write a contact sheet with their times."""
    reading, output = Reading.taken_from(options), output or Path(f"{source.stem}-compare.png")
    with plain_messages(source):
        inputs = identities(filter(None, (source, reading.mask)))
        check_destination(output, PICTURE_SUFFIXES, overwrite, inputs)
        image = reading.image(source)
        panels = [Panel("input", as_rgb(image))]
        for method in methods:
            own = options | {"count": None} if method == "mean_shift" else options
            trial = trial_of(Call.of(method, own), image)
            panels.append(trial.panel(panels[0].pixels))
            facts = {"method": method, "n_labels": trial.n_labels, "seconds": trial.seconds}
            report(panels[-1].caption, facts, as_json)
        rows = [panels[start : start + COLUMNS] for start in range(0, len(panels), COLUMNS)]
        write_sheet(output, rows, overwrite)
    report(f"Wrote {output}", {"input": source, "output": output}, as_json)
