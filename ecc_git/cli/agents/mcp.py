import click


@click.command()
@click.option("--store", metavar="PATH", help="Use this store instead of the default one.")
@click.option("--json", "--yes", "-y", is_flag=True, hidden=True, expose_value=False)  # accepted and ignored
def mcp(store: str | None) -> None:
    """Serve the store to an agent over MCP, on stdin and stdout.

    `ecc-git install` registers this server with the agent, which then starts it.
    """
    from ecc_git.mcp.server import build

    build(store or click.get_current_context().find_root().params.get("store")).run()
