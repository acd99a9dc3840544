"""The `recsys` command. A subcommand is the `command` of a module under `commands`."""

import atexit
import gc
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from pipelines.cli import commands
from pipelines.cli.terminal import harmless_output
from pipelines.interpreter import seldom_collected
from pipelines.interrupts import interruptible, prompt_interrupts
from recsys.errors import Problem


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = cmd_name in self.list_commands(ctx)
        return import_module(f"{commands.__name__}.{cmd_name}").command if known else None

    def main(self, *arguments: Any, **options: Any) -> Any:
        with harmless_output(), seldom_collected():
            return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interruptible(), prompt_interrupts():
                return super().invoke(ctx)
        except BrokenPipeError:  # as in `recsys sql ... | head`; click ends quietly
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted. Any earlier results are as they were.", err=True)
            ctx.exit(130)
        except (Problem, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recsys-compare")
def main() -> None:
    """Compare collaborative and content-based recommenders.

    STUDY is a .toml file or a preset's name. The preset `demo` runs on generated data.
    """
    atexit.register(gc.freeze)  # or every object is searched for cycles once more at exit
