"""Judgement: what plans, answers, verifies and writes.

Nodes reach it through `engine.Engine`, which `model_engine` implements with a language model and `extractive/` with
none. A worker gathers evidence and submits claims in a `workspace`, and fills a row through `rows/`. `dialogue` is the
tool loop, `calls/` reaches the model, and `meter` holds each step to its allowance.
"""
