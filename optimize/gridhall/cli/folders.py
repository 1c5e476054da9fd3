"""`gridhall diff`, `check` and `export`: the commands that start from a plan folder."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import gridhall
from gridhall.cli.codes import CHECK_FAILED
from gridhall.cli.terminal import fail, sigterm_as_ctrl_c
from gridhall.exports.formats import FORMATS

Folder = Annotated[Path, typer.Argument(help="A plan folder.")]


def diff(
    a: Folder,
    b: Annotated[Path, typer.Argument(help="Another.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print every difference as JSON.")] = False,
) -> None:
    """Say what changed between two plans: inputs, decisions and cost terms."""
    from gridhall.exports.sentences.diff import diff_lines

    changes = gridhall.diff(a, b)
    rows = changes.astype(object).where(changes.notna(), None).to_dict("records")
    typer.echo(json.dumps(rows, indent=2) if as_json else "\n".join(diff_lines(rows)))


def check(
    folder: Folder,
    drawing: Annotated[
        Path | None, typer.Option(help="A DXF file of this plan in which racks were moved: what breaks, at what cost?")
    ] = None,
) -> None:
    """Judge the files in a plan folder again, hand edits included."""
    from gridhall.exports.sentences.summary import fault_lines

    report = gridhall.check(folder, drawing=drawing)
    if drawing is not None:
        from gridhall.analysis.redrawn.summary import change_lines

        if change := report.measured.get("drawing"):
            typer.echo("\n".join(change_lines(change)))
        else:
            typer.echo("Mend the folder's own files; then the drawing can be judged.")
    typer.echo("\n".join(fault_lines(report)))
    if not report.passed:
        raise typer.Exit(CHECK_FAILED)


def export(
    folder: Folder,
    format: Annotated[str, typer.Option(help=f"One of: {', '.join(FORMATS)}.")],
    out: Annotated[Path | None, typer.Option(help="The folder to write into; left out, DIR/exports/FORMAT.")] = None,
    units: Annotated[Literal["m", "mm", "in"], typer.Option(help="Of the DXF.")] = "m",
) -> None:
    """Write a plan in another tool's format, without solving again."""
    try:
        with sigterm_as_ctrl_c():
            paths = gridhall.export(folder, format, out or folder / "exports" / format, units=units)
    except gridhall.FailedCheck as failure:
        fail(CHECK_FAILED, *failure.faults, "Nothing was exported.")
    typer.echo("\n".join(map(str, paths)))
