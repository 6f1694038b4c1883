"""`vmao eval`: comparing vmao with baselines and ablations, and scoring its reports.

A `study` runs `methods` on `questions`, takes `scores` by code and from a `judge`, and writes `results`. `wide` draws
questions that span many files. `agreement` scores a finished grid or audit against `labels`.
"""
