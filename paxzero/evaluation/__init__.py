"""Using a trained agent: analysis and matches."""
