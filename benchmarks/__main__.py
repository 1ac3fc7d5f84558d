"""Time every feature as function, command and page, beside a peer or a baseline, and print Markdown.

python -m benchmarks [DATA_FOLDER] [--only SECTION ...]
"""

import compileall
import inspect
import os
import platform
import time
import warnings
from argparse import ArgumentParser, Namespace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import railbird
from benchmarks import features, targets, ways
from benchmarks.harness import IMPORTS, print_table, process
from benchmarks.inputs import Files

LIBRARIES = ("polars", "numpy", "scipy", "pandas", "openskill", "cvxpy", "keeks", "penaltyblog")
SECTIONS = ["targets", *(feature.__name__ for feature in features.FEATURES), "hong_kong"]


def arguments() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, help=f"a folder that holds {features.HONG_KONG}")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, help="run these sections alone")
    given = parser.parse_args()
    if (given.data or "hong_kong" in (given.only or ())) and not Path(
        given.data or "", features.HONG_KONG
    ).exists():
        parser.error(f"name a folder that holds {features.HONG_KONG}")
    return given


def run(sections: list[str], files: Files, data: Path | None) -> None:
    if "targets" in sections:
        print_table("Targets", targets.HEADINGS, targets.targets(files))
    timed = {feature: feature(files) for feature in features.FEATURES}
    if data:
        timed[features.hong_kong] = features.hong_kong(files, data)
    floors = [process(*IMPORTS, repeats=5)[0]]
    with ways.serving() as client:
        for feature, cases in timed.items():
            if feature.__name__ in sections:
                rows = ways.measured(cases, client, floors)
                print_table(f"`{feature.__name__}`", ways.HEADINGS, rows, inspect.getdoc(feature))


def main() -> None:
    given, began = arguments(), time.monotonic()
    # An installed copy is compiled. A checkout may not be, and would pay for that in every command.
    compileall.compile_dir(Path(railbird.__file__).parent, quiet=1)
    # Every study is timed as if it were the first.
    os.environ["RAILBIRD_CACHE"] = "off"
    # The peers warn freely.
    warnings.simplefilter("ignore")
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    machine = f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores"
    print(f"{machine}; Python {platform.python_version()}, {libraries}.")
    with TemporaryDirectory() as scratch:
        run(given.only or SECTIONS, Files(Path(scratch)), given.data)
    print(f"\nThe run took {time.monotonic() - began:.0f} seconds.")


if __name__ == "__main__":
    main()
