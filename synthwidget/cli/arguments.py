"""The commands' options and help."""

import argparse
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from synthwidget.errors import InputError

_CONDITIONS = """\
conditions (repeat --where to combine them, and quote < and > from the shell):
  sex=Female            one value          age=30..50    a range, ends included
  race=White,Black      any of several     'age>=30'     also >, <= and <
  salary=               missing            '{"age": {"min": 30}}'   JSON, as in a finding
"""
_STATUSES = """
exit status: 0 success, 1 --require not met, 2 bad input, 3 a fault in synthwidget
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="synthwidget", description="Judge a synthetic table against the real one.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('synthwidget')}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, epilog: str = "") -> argparse.ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    command("demo", "open the widget on built-in data in JupyterLab")
    _add_report(command("report", "compare synthetic tables with the original", _CONDITIONS + _STATUSES))
    _add_generate(command("generate", "make synthetic rows like the original's", _CONDITIONS))
    if arguments and arguments[0] in commands.choices:
        # Only a parser without subcommands lets file names follow options.
        chosen = argparse.Namespace(command=arguments[0])
        return commands.choices[arguments[0]].parse_intermixed_args(arguments[1:], chosen)
    return parser.parse_args(arguments)


def _add_report(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "original",
        metavar="ORIGINAL",
        type=_path,
        help="a CSV, TSV, Parquet or xlsx file, or a folder of Parquet files",
    )
    add("synthetic", metavar="SYNTHETIC", type=_path, nargs="+", help="one table to judge, or several to rank")
    add("--holdout", metavar="FILE", type=_path, help="real rows that the generator never saw; disclosure needs them")
    add("-o", "--output", metavar="FILE", type=_path, help="write the report as one HTML file")
    add("--json", metavar="FILE", type=_path, help="write the results as JSON; - is standard output")
    add(
        "--require",
        choices=["close", "indistinguishable"],
        help="exit with 1 below this fidelity, or unless cleared of copying and, with --holdout, of disclosure",
    )
    add("--target", metavar="COLUMN", action="append", help="a column to predict in the utility test")
    add("--analysis", metavar="FORMULA", action="append", help="a regression that must hold, such as 'y ~ x + C(site)'")
    add("--sensitive", metavar="COLUMN", action="append", help="a column that an attacker would guess (default: each)")
    add("--known", metavar="COLUMN", action="append", help="a column that an attacker knows (default: all others)")
    _add_shared(parser, "judge only the rows that meet this condition")
    add("--scheduler", metavar="ADDRESS", help="the Dask scheduler that works on Parquet folders")


def _add_column_or_none(parser: argparse.ArgumentParser, name: str, given: str, refused: str) -> None:
    """--NAME gives a column and --no-NAME gives False. With neither it is None, for a guess."""
    either = parser.add_mutually_exclusive_group()
    either.add_argument(f"--{name}", metavar="COLUMN", help=given)
    either.add_argument(f"--no-{name}", dest=name, action="store_const", const=False, help=refused)


def _add_generate(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("original", metavar="ORIGINAL", type=_path, help="a CSV, TSV, Parquet or xlsx file")
    add("-n", "--rows", metavar="ROWS", type=_count, required=True, help="how many rows to make")
    add(
        "-o",
        "--output",
        metavar="FILE",
        type=_path,
        required=True,
        help="a .csv, .tsv, .csv.gz, .parquet or .xlsx file",
    )
    _add_shared(parser, "make only rows that meet this condition")


def _add_shared(parser: argparse.ArgumentParser, where: str) -> None:
    add = parser.add_argument
    _add_column_or_none(
        parser,
        "entity",
        "the key of whatever owns several rows, such as a patient (default: guessed)",
        "take the rows as independent",
    )
    _add_column_or_none(
        parser,
        "order",
        "the numbers or dates that order an entity's rows (default: guessed)",
        "take an entity's rows in their order in the file",
    )
    add("--where", metavar="CONDITION", action="append", default=[], help=where)
    add("--rule", metavar="EXPRESSION", action="append", help="what every row must keep, such as 'start <= end'")
    add(
        "--kind",
        metavar="COLUMN=KIND",
        type=_kind,
        action="append",
        default=[],
        help="take a column as numeric, categorical, identifier, datetime, or day-first or month-first dates",
    )
    add(
        "--seed",
        metavar="NUMBER",
        type=_count,
        default=0,
        help="the seed of every random choice (default: 0)",
    )


def _path(text: str) -> str:
    # An unset variable in a script would otherwise stand for the current folder.
    if not text:
        raise argparse.ArgumentTypeError("the file name is empty")
    return text


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def _kind(text: str) -> tuple[str, str]:
    column, equals, kind = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"write {text!r} as COLUMN=KIND, as in zip=categorical")
    return column, kind.strip().lower()
