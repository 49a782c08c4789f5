"""Solvers and engines that have no code in common with paxzero's rules or search."""
