import click


@click.command()
@click.option("--store", metavar="PATH", help="The store to use.")
@click.option("--json", "--yes", "-y", is_flag=True, hidden=True, expose_value=False)  # as every command does
def mcp(store: str | None) -> None:
    """Serve the store to an agent over MCP, on stdin and stdout.

    `install` registers it with the host.
    """
    from ecc_git.mcp.server import build

    build(store or click.get_current_context().find_root().params.get("store")).run()
