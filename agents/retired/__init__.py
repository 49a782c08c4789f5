"""Networks that no game uses any more, kept for the models that were trained with them.

They are frozen: tests/public/test_stored_formats.py holds each to its stored answers. To retire a
network, move its file here. It keeps its dotted path, such as `agents.hex_net.HexNet`, since
`paxzero.base.classes.BuiltInFinder` looks for the modules of `agents` in this folder too.
"""
