"""`vmao tools` and `vmao tools serve`."""

from typing import Annotated

from typer import Argument, Context, Option, Typer

from ..schema.errors import InputError
from .options import Given, flags
from .terminal import show, tell

commands = Typer()
tools = Typer()
commands.add_typer(tools, name="tools")


@tools.callback(invoke_without_command=True)
@flags(keys=("docs", "web", "config"))
def list_tools(context: Context, keys: Given) -> None:
    """List the agents and their tools, and why any is off."""
    context.obj = keys
    if context.invoked_subcommand:
        return
    from ..config.roster import GROUPS
    from ..config.settings import Settings, roster_of
    from ..tools.toolbox import SHARED, Toolbox

    settings = Settings(**keys)
    toolbox = Toolbox(settings)
    offered, groups = toolbox.offered_agents(), list(dict.fromkeys([*GROUPS, *settings.mcp_servers]))
    width = max(map(len, [*roster_of(settings), *groups]))
    show("Agents")
    for name, agent in roster_of(settings).items():
        state, uses = "on " if name in offered else "off", ", ".join(toolbox.groups_of(name)) or "no tools"
        show(f"  {name:{width}}  {state}  {agent.description} [{uses}]")
    show("\nTools")
    for name in groups:
        found = toolbox.group(name)
        names = ", ".join(tool.name for tool in toolbox.tools_in([name]))
        where = " (over MCP)" if name in settings.mcp_servers else ""
        show(f"  {name:{width}}  " + (f"on   {names}{where}" if isinstance(found, list) else f"off  {found}"))
    show(f"\nEvery agent also has {', '.join(tool.name for tool in SHARED)}.")


def _known_group(group: str) -> str:
    from ..config.roster import GROUPS

    if group not in GROUPS:
        raise InputError(f"There is no tool group {group!r}. The groups are {', '.join(GROUPS)}.")
    return group


@tools.command()
@flags(keys=("docs", "web", "config"))
def serve(
    context: Context,
    keys: Given,
    group: Annotated[str, Argument(callback=_known_group, help="A tool group, as `vmao tools` lists them.")],
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")],
    host: Annotated[str, Option(metavar="ADDRESS", help="Beyond loopback, set VMAO_TOOLS_TOKEN.")] = "127.0.0.1",
) -> None:
    """Serve one tool group over MCP, at /mcp."""
    from ..config.extras import require
    from ..config.settings import Settings

    require("mcp", "MCP")
    from ..tools.mcp_server import ServedGroup

    served = ServedGroup(group, Settings(**context.obj | keys))
    with served.listen(host, port) as listener:
        for warning in served.open():
            tell(f"Warning: {warning}")
        tell(f"Serving {group} at http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/mcp")
        served.serve(listener)
