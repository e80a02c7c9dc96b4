"""The commands of `playbench lab`."""

import typer

app = typer.Typer(help="Tools for the Game of Hidden Rules.", no_args_is_help=True)
