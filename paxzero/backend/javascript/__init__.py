"""Compiles JAX programs to JavaScript. It reads jaxprs and StableHLO, which JAX may change."""
