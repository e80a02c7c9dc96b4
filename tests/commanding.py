"""A command in the test's own process, where a process of its own would prove nothing more."""

import subprocess
import sys

from support import ROOT
from typer.testing import CliRunner

from playbench.cli import app
from playbench.cli.common import rejoin_lists
from playbench.loader.importing import forget_files


def command(*arguments, stdin=""):
    """As `support.cli`."""
    words, modules = [str(argument) for argument in arguments], sys.modules.copy()
    done = CliRunner().invoke(app, rejoin_lists(words), input=stdin, env={"COLUMNS": "200"}, catch_exceptions=False)
    forget_files()
    # It may have loaded anew a file that the tests have imported.
    sys.modules.update({name: one for name, one in modules.items() if str(ROOT) in str(getattr(one, "__file__", ""))})
    return subprocess.CompletedProcess(words, done.exit_code, done.stdout, done.stderr)
