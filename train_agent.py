"""Train an agent by self-play: the same as `paxzero train`."""

import sys

from paxzero.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
