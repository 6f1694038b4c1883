"""The typed records that every other package shares, and the graph's `state`.

`evidence` has claims and what they cite, and `cells` the verdict on a figure. `task` has the plan, and `submissions`
what an engine hands back. `grid`, `audit` and `signoffs` are parts of a report. `events` are streamed to a caller, and
`errors` are raised to one.
"""
