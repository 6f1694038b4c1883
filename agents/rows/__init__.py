"""Filling one row's cells.

`attempt.RowAttempt` looks cells up and checks those that a worker submits. `part_attempt` adapts it to a part of an
audited document, and `briefs` makes the prompts.
"""
