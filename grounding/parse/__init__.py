"""Reading text, with no source to compare it with.

`figures` finds numbers, `periods` dates, `units` unit lines and `quotes` a quote's place. `terms` reduces words to the
glossary's terms, and `sentences` works out what a sentence says of each of its figures.
"""
