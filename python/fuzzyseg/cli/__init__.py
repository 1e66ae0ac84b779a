"""The `fuzzyseg` command."""

import signal
import sys

import click

from fuzzyseg._version import __version__
from fuzzyseg.cli._compare import compare
from fuzzyseg.cli._demo import demo
from fuzzyseg.cli._filter import filter_command
from fuzzyseg.cli._info import info
from fuzzyseg.cli._messages import silence_decoders
from fuzzyseg.cli._score import score
from fuzzyseg.cli._segment import segment

EXAMPLES = """\b
Examples:
  fuzzyseg segment photo.jpg -o labels.png
  fuzzyseg compare photo.jpg -o sheet.png
  fuzzyseg segment --help
"""


@click.group(
    commands=[compare, demo, filter_command, info, score, segment],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=EXAMPLES,
)
@click.version_option(__version__, prog_name="fuzzyseg")
def main() -> None:
    """Segment images by fuzzy clustering and mean shift."""


def run() -> None:
    """As a process of its own. When it is told to stop, it first removes its drafts."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    silence_decoders()
    main(prog_name="fuzzyseg")
