"""The checks behind `paxzero check-game`."""
