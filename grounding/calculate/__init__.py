"""Declared formulas. `calculations` turns them into evidence, with `arithmetic` and, for units, `dimensions`."""
