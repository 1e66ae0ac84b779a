from fuzzyseg.cli import main

main(prog_name="fuzzyseg")
