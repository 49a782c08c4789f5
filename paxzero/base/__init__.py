"""What every other layer builds on: errors, settings and class loading."""
