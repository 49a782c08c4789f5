"""`paxzero serve`."""

import logging
import socket
from urllib.parse import urlsplit

from paxzero.base.errors import UserError
from paxzero.base.extras import import_extra
from paxzero.cli.opponent import open_opponent
from paxzero.cli.options import ServeOptions
from paxzero.notation.replay import set_up
from paxzero.notation.written_boards import board_position


def main(options: ServeOptions) -> None:
    """Serve the page until a signal comes."""
    import_extra("flask", "paxzero serve")
    from werkzeug.serving import make_server

    from paxzero.play.web.app import create_app
    from paxzero.play.web.lobby import Lobby

    host = options.host.strip("[]")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, options.port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen at {host}, port {options.port}: {error.strerror}. Choose another "
            "--port or --host."
        ) from None
    with listener:
        searcher, level, name = open_opponent(options)
        board = None
        if options.position:
            (start,) = set_up(searcher.referee, [board_position(options.position, "--position")])
            if (board := start.set_up_from) is None:
                raise UserError("serve's --position takes a board with no moves after it.")
        public = (
            urlsplit("//" + options.public_url.rpartition("//")[2]) if options.public_url else None
        )
        app = create_app(
            Lobby(searcher, level, options.seed, board), host, public and public.hostname
        )
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        port = listener.getsockname()[1]
        server = make_server(host, port, app, threaded=True, fd=listener.fileno())
        address = f"[{host}]" if ":" in host else host
        print(f"Playing {name} at http://{address}:{port}/  (Ctrl-C stops)", flush=True)
        server.serve_forever()
