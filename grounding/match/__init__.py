"""Comparing a text with the sources that it cites.

`verdicts.check_numbers` is the way in: it takes a `Support` for each citation, and gives every number a verdict.
"""
