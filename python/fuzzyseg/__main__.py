from fuzzyseg.cli import run

run()
