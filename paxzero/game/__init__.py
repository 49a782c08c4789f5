"""The contract between a game and the engine, and the adapters for each kind of rules."""
