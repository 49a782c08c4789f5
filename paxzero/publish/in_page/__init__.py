"""Runs inside a published page, in Pyodide. It lets paxzero and a game run where JAX does not."""
