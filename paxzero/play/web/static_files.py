"""The files of the browser's board, which every kind of page shares."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
STYLES = ("page.css", "board.css")
# Each script imports only from those before it.
PICTURE_SCRIPTS = ("dom.js", "colours.js", "geometry.js", "picture.js", "panels.js", "scene.js")
BOARD_FILES = (*STYLES, *PICTURE_SCRIPTS, "clicks.js", "pointer.js", "buttons.js", "board.js")
