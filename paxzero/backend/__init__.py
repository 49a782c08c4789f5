"""All that works round JAX, XLA and pax: private calls, compiler options, devices and clusters."""
