"""Natural rules: a plain game with `legal_moves`, for which the engine finds the rest by itself.

`survey` plays the user's class at random and returns an `Encoding`. From the two, `numbered` makes
an ordinary plain game, with numbered actions, an observation and a table of chances.
"""
