"""The graph that `langgraph.json` names. A server loads this file by path, so it imports absolutely."""

# Pyright can't find the repository root by the name `vmao`.
# pyright: basic, reportMissingImports=false

from vmao.graph.auth import auth
from vmao.graph.builder import build_graph

# Aegra admits everyone when its auth module fails to load. Loaded here first, a failure stops the server.
__all__ = ["auth", "graph"]

graph = build_graph()
