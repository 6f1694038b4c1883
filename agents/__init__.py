"""Judgement: what plans, answers, verifies and writes.

Nodes reach it through `engine.Engine`, which `model_engine` implements with a language model and `extractive/` with
none. A worker gathers evidence and submits claims in a `workspace`, and fills a row through a `row_attempt`. `dialogue`
is the tool loop, and `meter` holds each step to its allowance.
"""
