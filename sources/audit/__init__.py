"""The part of the audit that reads files. Its rules are in `grounding.audit`.

`reading` opens the user's document, `copies` keeps it out of its own sources, and `tie_out` checks all its figures.
"""
