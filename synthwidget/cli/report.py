"""synthwidget report: compare, write, and gate."""

import json
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import synthwidget as sw
from synthwidget.cli.conditions import parse_conditions
from synthwidget.cli.terminal import complain, progress, say
from synthwidget.errors import InputError, RuleWarning
from synthwidget.io.files import OPENERS, read_file, read_folder
from synthwidget.io.output import check_destination, whole_file
from synthwidget.io.sources import Loaded, file_name
from synthwidget.tables.where import unknown_labels

NOT_MET = 1
# Time for a busy scheduler to answer, without a long wait on a mistyped address.
_CONNECT_SECONDS = 10
_GOOD_ENOUGH = {"close": ("close", "indistinguishable"), "indistinguishable": ("indistinguishable",)}


def run(options: Namespace) -> int:
    inputs = [options.original, *options.synthetic, *filter(None, [options.holdout])]
    json_file = None if options.json == "-" else options.json
    outputs = [check_destination(path, inputs) for path in (options.output, json_file) if path is not None]
    if len(set(outputs)) < len(outputs):
        raise InputError("-o and --json name the same file. Give each its own.")

    with progress() as step, _cluster(options.scheduler, inputs):
        subject = _judge(options, step).compute(progress=step)
        results = json.dumps(subject.to_dict(), indent=2, allow_nan=False) if options.json else ""
        step("Writing")
        if options.output:
            subject.to_html(options.output)
        if json_file:
            with whole_file(json_file) as temporary:
                temporary.write_text(results + "\n", encoding="utf-8")
        summary = results if options.json == "-" else str(subject)
        shortfalls = (_shortfalls(subject, options) if options.require else []) + _unrun(subject, options)
        failures = _failures(subject)
    say(summary)
    for line in (*failures, *shortfalls):
        complain(line)
    return NOT_MET if shortfalls and options.require else 0


def _judge(options: Namespace, step: Callable[[str], None]) -> "sw.Report | sw.Ranking":
    """The Report or Ranking that was asked for."""

    def read(path: str) -> Any:
        step(f"Reading {Path(path).name}")
        return Loaded(read_folder(path) if Path(path).is_dir() else read_file(path), path)

    paths = _named(options.synthetic)
    original = read(options.original)
    tables = {name: read(path) for name, path in paths.items()}
    settings: dict[str, Any] = {
        "holdout": None if options.holdout is None else read(options.holdout),
        "kinds": dict(options.kind),
        "target": options.target,
        "analysis": options.analysis,
        "sensitive": options.sensitive,
        "known": options.known,
        "rules": options.rule,
        "entity": options.entity,
        "order": options.order,
        "seed": options.seed,
    }
    step("Preparing columns")
    # The rules that were not checked are told at the end, without a traceback's file and line.
    warnings.simplefilter("ignore", RuleWarning)
    if len(tables) > 1:
        return _filtered(sw.rank(original, tables, **settings), options.where)
    return _filtered(sw.compare(original, *tables.values(), **settings), options.where)


def _filtered(subject: "sw.Report | sw.Ranking", conditions: Sequence[str]) -> "sw.Report | sw.Ranking":
    first = next(iter(_reports(subject).values()))
    where = parse_conditions(conditions, first.kinds)
    subset = subject.filter(where)
    # An empty subset would otherwise pass for a result.
    if problem := next(iter(unknown_labels(where, first.schema)), subset.withheld):
        raise InputError(f"--where: {problem}")
    return subset


def _reports(subject: "sw.Report | sw.Ranking") -> "dict[str, sw.Report]":
    if isinstance(subject, sw.Report):
        return {"The synthetic table": subject}
    return {name: subject[name] for name in subject}


def _named(paths: Sequence[str]) -> dict[str, str]:
    """Each table by its file's stem, or else its file, or else its place and file. Folders are never shared."""
    if len(set(paths)) < len(paths):
        raise InputError(f"{max(paths, key=paths.count)} is given twice. Name each synthetic table once.")
    stems = [Path(path.stem if path.suffix.lower() in OPENERS else path).stem for path in map(Path, paths)]
    names = [
        stem if stem and stems.count(stem) == 1 else str(file_name(path))
        for stem, path in zip(stems, paths, strict=True)
    ]
    return {name if names.count(name) == 1 else f"{j + 1}: {name}": paths[j] for j, name in enumerate(names)}


def _shortfalls(subject: "sw.Report | sw.Ranking", options: Namespace) -> list[str]:
    # Disclosure may go unassessed, as it does without a holdout, unless an option shows that it was wanted.
    wanted = options.sensitive or options.known
    harmless = ("none found",) if wanted else ("none found", "not assessed")
    return [
        f"{name} fails --require {options.require} (fidelity: {verdict.fidelity}; copying: {verdict.copying}"
        f"{'' if verdict.disclosure in harmless else f'; disclosure: {verdict.disclosure}'})."
        for name, report in _reports(subject).items()
        if (verdict := report.verdict).fidelity not in _GOOD_ENOUGH[options.require]
        or verdict.copying != "none found"
        or verdict.disclosure not in harmless
    ]


def _failures(subject: "sw.Report | sw.Ranking") -> list[str]:
    """The errors that cost a result. They may quote a value, so the report names only their type."""
    reports = [each for report in _reports(subject).values() for each in (report, report.histories) if each]
    lines = (
        f"{metric.name} failed with {type(error).__name__}: {error}"
        for report in reports
        for metric in report.metrics
        if (error := report.result(metric.result).failure)
    )
    return list(dict.fromkeys(lines))


def _unrun(subject: "sw.Report | sw.Ranking", options: Namespace) -> list[str]:
    """The rules and analyses that were asked for and could not be run. They cannot pass a gate."""
    reports = _reports(subject).values()
    results = [*(each.rules for each in reports), *(each.effects for each in reports if options.analysis)]
    problems = list(dict.fromkeys(problem for result in results for problem in result.problems))
    if problems and options.require:
        problems.append(f"--require {options.require} is not met while that goes unchecked.")
    return problems


@contextmanager
def _cluster(address: str | None, inputs: Sequence[str]) -> Iterator[None]:
    """Check that Dask is there if it is needed, and make a given scheduler the active one."""
    folders = any(Path(path).is_dir() for path in inputs)
    if address and not folders:
        raise InputError("--scheduler needs a table that is a folder of Parquet files. Files are read here.")
    if folders and not (find_spec("dask") and (not address or find_spec("distributed"))):
        raise InputError("A folder of Parquet files needs Dask. Install it with: pip install 'synthwidget[dask]'")
    if not address:
        yield
        return
    from distributed import Client

    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        yield
