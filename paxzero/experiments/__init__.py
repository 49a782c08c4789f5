"""Specs, sweeps and reports."""
