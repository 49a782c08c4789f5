"""Play against a trained agent: the same as `paxzero play`."""

import sys

from paxzero.cli import main

if __name__ == "__main__":
    sys.exit(main(["play", *sys.argv[1:]]))
