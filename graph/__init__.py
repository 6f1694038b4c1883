"""The wiring of the loop, with no rule of its own.

Start at `builder`, which adds the nodes and `edges`. `binding` and `waves` turn the plain functions of `nodes/` into
LangGraph nodes, `spending` saves what each step has spent, and `ablations` turns parts off for a study. A server loads
`served` and `auth`.
"""
