"""Three of the natural examples again, numbered and observed by hand, as paxzero 0.2 needs them.

Each twin holds the natural game, so the rules are the same, and `move` says which of its moves
the last action has completed.
"""
