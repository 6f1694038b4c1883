"""The phases of the loop, each a plain function that takes the state and a `Run`, and returns an `Update`.

In order, they are `begin`, `plan`, `approve`, `dispatch`, `execute`, `verify`, `replan` and `synthesize`. What differs
between a question, a grid and an audit is in `kinds/`. They draw on `rules/`, `rows/` and `writing/`.
"""
