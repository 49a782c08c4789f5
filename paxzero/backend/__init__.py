"""All that works round JAX, XLA and pax: private calls, compiler options, devices and clusters.

No other folder may use their unstable parts, and ruff holds that. Each thing that is assumed of
them has a test in tests/backend, which `.ci/run` also runs on the newest JAX.
"""
