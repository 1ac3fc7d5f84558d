"""The command line. It parses arguments, calls the library and delivers the result."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from railbird.allocator import reuse_freed_memory


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = sys.argv[1:] if arguments is None else arguments
    _tune(words)
    # Leaving by an exception removes any file that is half written.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.stderr = sys.stderr or io.StringIO()
    if not sys.stdout:
        print("railbird: cannot write the output: standard output is closed.", file=sys.stderr)
        return 1
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected stream on Windows would otherwise fail on the first rule of a table.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        return _run(words)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        # Python flushes standard output once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"railbird: cannot write the output: {error.strerror or error}.", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, before)


def _tune(words: Sequence[str]) -> None:
    """Settings that suit one short job. The library leaves them to the program that uses it."""
    # Python would otherwise spend a fifth of a small job searching the libraries for garbage.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Our products are small, so BLAS's threads cost time to start and then wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reuse_freed_memory()
    # polars' threads share their memory, so that what one has freed serves the next.
    arenas = f"narenas:{1 + (os.cpu_count() or 1) // 8}"
    if "bettors" not in words[:1]:
        # Freed pages go back at once, except in a ranking, which soon needs as many again.
        arenas += ",muzzy_decay_ms:0"
    os.environ.setdefault("_RJEM_MALLOC_CONF", arenas)


def _run(words: Sequence[str]) -> int:
    """The imports are here so that an early Ctrl-C is caught."""
    from railbird.cli.app import app_for
    from railbird.cli.waiting import waiting
    from railbird.cli.wording import CommandWording
    from railbird.errors import InputError, SolverError, message_of
    from railbird.report.plain import printable

    try:
        command, bound, _ = app_for(words).parse_args(words)
        if "-" in words:
            _let_ctrl_c_end_a_read()
        with waiting():
            command(*bound.args, **bound.kwargs)
    except (InputError, SolverError) as error:
        print(f"railbird: {printable(CommandWording().say(message_of(error)))}", file=sys.stderr)
        return 1
    sys.stdout.flush()
    return 0


def _let_ctrl_c_end_a_read() -> None:
    """Importing polars makes system calls resume after Ctrl-C, so a wait for input would never end."""
    import polars  # noqa: F401

    if sys.platform != "win32":
        signal.siginterrupt(signal.SIGINT, True)
