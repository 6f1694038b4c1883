"""Wide questions, which span many files and have an answer that code computes from labels.

`drawing` makes them from `contracts` and `filings`. `marking` compares a report's `sentences` with the answer.
"""
