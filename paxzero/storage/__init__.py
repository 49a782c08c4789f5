"""Run folders, pickles, exports and the model loader."""
