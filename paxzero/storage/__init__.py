"""Run folders, pickles, orbax exports and the model loader."""
