"""The check that stands between a model's words and the reader. It does no I/O and calls no model.

`check` and `claims` check a claim, and `prose` checks a statement. Below them, `parse` reads text, `layout` turns
tables into cells, `match` gives each figure its verdict and `calculate` runs formulas. `values`, `formulas` and `flags`
serve the grid, and `audit` holds the audit's rules.
"""
