"""The operator's settings, and the roster of agents.

`settings.Settings` gathers the keys that `models`, `policy`, `documents`, `tables`, `outside` and `serving` define.
`context` says which of them a caller may change for one run. The built-in agents are data, in `roster.toml`.
"""
