"""The tools that workers call, and MCP in both directions. `toolbox.Toolbox` gives each agent its own.

Each tool group is the module of its name, whose `tools(settings, library)` returns its tools or raises `GroupOff`.
A tool's docstring is a prompt: it is the description that the model reads.
"""
