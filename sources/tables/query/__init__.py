"""Runs a model's code on the user's tables: read-only SQL in `database`, and Python in `sandbox`."""
