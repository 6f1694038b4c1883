"""Where a figure of a report comes from, worked out from the evidence that the report stores.

`locations` finds its exact place in a source, and `quotes` lists the quotes behind it. `calculations` explains a
formula, and `excerpts` cuts a passage down to its quotes.
"""
