"""Rows: the tasks that code plans, for a grid, an audit or a question about each file.

`tasks` makes, attempts and reviews a row. `each_file` counts the rows of a sub-question, and `refresh` keeps what holds
of an earlier grid.
"""
