"""A run's life: its settings, budget, resuming, checkpoints and trackers."""
