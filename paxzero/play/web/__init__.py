"""The browser front end: a JSON interface, and one page with no build step."""
