"""The plan folder: written whole or not at all, and never at the cost of a file that Gridhall did not write."""

import gzip
import json
import re
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import pandas as pd
from pydantic import BaseModel, ValidationError

from gridhall.cores import side_by_side
from gridhall.errors import InputError
from gridhall.plan.columns import OPTIONAL_COLUMNS, SCHEMAS, TABLES
from gridhall.plan.editions import EDITION, LATER_TABLES
from gridhall.plan.own_files import OwnFiles, free_name
from gridhall.plan.result import Plan, Summary
from gridhall.plan.tables import from_csv, to_csv
from gridhall.study.scenario_studies import likeliest_first, scenario_study
from gridhall.study.schema import Study
from gridhall.wording import listed

SUMMARY = "plan.json"
STUDY = "inputs/study.json"
REPORT = "report.html"
MANIFEST = ".gridhall-plan.json"
FORMAT = 1
# A scenario's cable list is long, and differs from the plan's own in a few rows.
SCENARIO_FILES = {name: f"{name}.csv" for name in TABLES} | {"cables": "cables.csv.gz"}
FIXED_NAMES = (SUMMARY, STUDY, REPORT, *(f"{table}.csv" for table in (*TABLES, *OPTIONAL_COLUMNS)))
Model = TypeVar("Model", bound=BaseModel)


def _earlier(folder: Path) -> dict[str, Any]:
    """The plan.json that Gridhall left here, if any."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return {}
    return summary if isinstance(summary, dict) and isinstance(summary.get("files"), list) else {}


def _own_files(folder: Path, study: Study | None = None) -> OwnFiles:
    def named_in_summary() -> dict[str, str]:
        names = [*summary["files"], SUMMARY] if (summary := _earlier(folder)) else []
        return dict.fromkeys(filter(_could_be_ours, map(str, names)), "")

    def aside(name: str) -> str:
        return f"{free_name(folder, 'set-aside')}/{name}"

    return OwnFiles(folder, MANIFEST, "plan", study.read_from.paths if study else (), aside, named_in_summary, SUMMARY)


def _could_be_ours(name: str) -> bool:
    path = PurePosixPath(name)
    is_picture = str(path.parent) in ("drawings", "previews") and path.suffix in (".dxf", ".png")
    in_scenario = re.fullmatch(r"scenarios/[1-9][0-9]*", str(path.parent)) is not None
    return name in FIXED_NAMES or is_picture or (in_scenario and path.name in (SUMMARY, *SCENARIO_FILES.values()))


@contextmanager
def _writing(folder: Path, study: Study) -> Iterator[OwnFiles]:
    try:
        own = _own_files(folder, study)
        own.recover()
        yield own
    except OSError as error:
        raise InputError(
            f"the plan cannot be written to {folder}: {error.strerror}. Give --out another folder."
        ) from None


def refuse_to_overwrite(folder: Path, study: Study) -> None:
    """What can be told before the study is solved."""
    with _writing(folder, study) as own:
        own.refuse(FIXED_NAMES)


def write_folder(
    plan: Plan,
    folder: Path,
    exports: Sequence[Callable[[Path], object]] = (),
    warn: Callable[[str], object] = warnings.warn,
) -> bool:
    """False, with nothing written, where a result without a plan would replace one."""
    with _writing(folder, plan.study) as own:
        if not plan.summary.campuses and _earlier(folder).get("campuses"):
            return False
        why = "changed by hand" if (folder / MANIFEST).exists() else "written without digests that could tell an edit"
        _, kept = own.replace(lambda new: _stage(plan, new, exports))
    if kept:
        warn(f"{why}, and so kept in the folder {folder / Path(min(kept.values())).parts[0]}: {listed(kept)}")
    return True


def _stage(plan: Plan, folder: Path, exports: Sequence[Callable[[Path], object]]) -> None:
    if plan.tables:
        (folder / STUDY).parent.mkdir()
        (folder / STUDY).write_text(plan.study.model_dump_json(), encoding="utf-8")
        tasks: list[Callable[[], object]] = [partial(export, folder) for export in exports]
        tasks[1:1] = [partial(_stage_table, table, folder / f"{name}.csv") for name, table in plan.tables.items()]
        tasks[1:1] = [partial(_stage_scenario, plan, number, folder) for number in range(1, len(plan.scenarios) + 1)]
        side_by_side(tasks)  # the exports are the longest, and so come first and last
    names = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    _write_summary(plan.amended(files=(MANIFEST, *names, SUMMARY)).summary, folder)


def _write_summary(summary: Summary, folder: Path) -> None:
    (folder / SUMMARY).write_text(json.dumps(summary.model_dump(mode="json"), indent=2) + "\n", encoding="utf-8")


def _stage_table(table: pd.DataFrame, file: Path) -> None:
    data = to_csv(table)
    file.write_bytes(gzip.compress(data, 1, mtime=0) if file.suffix == ".gz" else data)


def _stage_scenario(plan: Plan, number: int, top: Path) -> None:
    """A table that is the same as the plan's own is not written twice."""
    scenario, folder = plan.scenarios[number - 1], top / "scenarios" / str(number)
    folder.mkdir(parents=True, exist_ok=True)
    _write_summary(scenario.summary, folder)
    for name, table in scenario.tables.items():
        if number > 1 and not table.equals(plan.tables[name]):
            _stage_table(table, folder / SCENARIO_FILES[name])


def read_folder(folder: Path) -> Plan:
    try:
        _own_files(folder).recover()
    except OSError as error:
        if not (folder / SUMMARY).is_file():  # else the plan is whole, though what was left cannot be cleared
            raise InputError(
                f"{folder} was left half written, and cannot be put right: {error.strerror}. Copy it, and use the copy."
            ) from None
    summary = _read_json(folder, SUMMARY, Summary)
    if not summary.campuses:
        raise InputError(f"{folder} holds no plan: its run ended as {summary.status!r}. Solve the study again.")
    study = _read_json(folder, STUDY, Study)
    names = (*TABLES, *(name for name in OPTIONAL_COLUMNS if f"{name}.csv" in summary.files))
    later = (name for name, edition in LATER_TABLES.items() if summary.edition < edition)
    absent = {name: from_csv(name, ",".join(SCHEMAS[name]).encode()) for name in later}
    tables = _read_tables(folder, "", {name: f"{name}.csv" for name in names if name not in absent}) | absent
    scenarios = []
    for number, scenario in enumerate(likeliest_first(study), 1):
        inside = f"scenarios/{number}/"
        own = _read_tables(
            folder, inside, {n: file for n, file in SCENARIO_FILES.items() if inside + file in summary.files}
        )
        shared = {name: tables[name] for name in TABLES}
        scenarios.append(
            Plan(_read_json(folder, inside + SUMMARY, Summary), scenario_study(study, scenario), shared | own)
        )
    return Plan(summary, study, tables, tuple(scenarios))


def _read_tables(folder: Path, inside: str, files: dict[str, str]) -> dict[str, pd.DataFrame]:
    tables, faults = {}, list[str]()
    for name, file in files.items():
        try:
            data = _read(folder, inside + file)
            tables[name] = from_csv(name, _unpacked(data, inside + file) if file.endswith(".gz") else data)
        except InputError as error:
            faults += [inside + fault if fault.startswith(f"{name}.csv") else fault for fault in error.faults]
    if faults:
        raise InputError(faults)
    return tables


def _unpacked(data: bytes, name: str) -> bytes:
    try:
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{name} is not a whole gzip file. Put it back, or solve again.") from None


def _read(folder: Path, name: str) -> bytes:
    if not (folder / name).is_file():
        raise InputError(f"{folder} has no {name}. Give the whole folder that `gridhall solve --out` wrote.")
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise InputError(f"{folder / name} cannot be read: {error.strerror}.") from None


def _read_json(folder: Path, name: str, model: type[Model]) -> Model:
    try:
        data = json.loads(_read(folder, name))
        for key, latest in (("format", FORMAT), ("edition", EDITION)):
            if isinstance(data, dict) and isinstance(data.get(key), int) and data[key] > latest:
                raise InputError(f"{name} is in {key} {data[key]}, and this Gridhall reads up to {latest}. Upgrade it.")
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(
            f"{name}, {'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON ({error}). Mend it, or solve again.") from None
