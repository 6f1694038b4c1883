"""`vmao app`: vmao in a browser, as one FastAPI application on loopback. It shows what `runs/` does.

`server` builds and serves it, behind `guard`. The routes are in `forms`, `runs`, `review` and `sources`, and `pages`
renders their templates.
"""
