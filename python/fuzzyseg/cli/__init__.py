"""The `fuzzyseg` command."""

import click

from fuzzyseg._version import __version__
from fuzzyseg.cli._demo import demo
from fuzzyseg.cli._segment import segment


@click.group(commands=[demo, segment], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="fuzzyseg")
def main() -> None:
    """Segment images by fuzzy clustering and mean shift."""
