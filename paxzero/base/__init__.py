"""What every other layer builds on: pax, errors, settings, games and class loading."""
