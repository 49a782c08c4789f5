"""Makes the published page: that of `paxzero serve`, with its server in the visitor's browser."""
