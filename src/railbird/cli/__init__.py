"""The command line. It parses arguments, calls the library and delivers the result."""

import os
import signal
import sys
from collections.abc import Sequence

from railbird.cli.app import app
from railbird.errors import InputError, SolverError


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    try:
        app(arguments)
        sys.stdout.flush()
    except (InputError, SolverError) as error:
        from railbird.report.plain import printable

        print(f"railbird: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # Python flushes standard output once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
