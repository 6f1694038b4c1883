"""The audit's rules. They do no I/O: `sources.audit` finds the pages that they judge.

`listing` gives each figure of a document as a `MemoFigure`. `judging` compares one with places in the sources, and
returns a `Tie`. `formulas` and `recomputing` check derived figures, `cross_checks` compares figures with each other,
and `answers` words what is left for a worker.
"""
