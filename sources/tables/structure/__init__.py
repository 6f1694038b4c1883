"""Finds the tables on a sheet, and works out what their cells mean.

`blocks.blocks` cuts a sheet's rows into tables, and `typed.typed_table` types one's columns and drops its totals.
"""
