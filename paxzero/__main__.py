"""`python -m paxzero`."""

import sys

from paxzero.cli import main

sys.exit(main())
