"""`export`: a plan in another tool's format, without solving again."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import get_args

from gridhall.caches import caching
from gridhall.checks.verdict import check_plan
from gridhall.errors import FailedCheck, InputError
from gridhall.exports.formats import CAMPUS_FORMATS, DRAWINGS, FORMATS, Units
from gridhall.exports.names import safe_names
from gridhall.exports.sentences.summary import fault_lines
from gridhall.plan.own_files import OwnFiles
from gridhall.plan.result import Plan
from gridhall.plan.shown import shown_plans
from gridhall.runner.files import read
from gridhall.wording import quoted, suggestion

MANIFEST = ".gridhall-exports.json"  # by format, each file that was written here and its digest


@caching()
def export(
    plan: Plan | str | PathLike[str], format: str, folder: str | PathLike[str], *, units: Units = "m"
) -> list[Path]:
    """Writes all of a format's files or none, and returns their paths. The plan is judged first."""
    if format not in FORMATS:
        raise InputError(f"there is no format {quoted(format)}; {suggestion(format, FORMATS)}")
    if units not in get_args(Units):
        raise InputError(f"--units is {units!r}; it must be {' or '.join(get_args(Units))}")
    plan, folder = plan if isinstance(plan, Plan) else read(plan), Path(folder)
    if not plan.summary.campuses:
        raise InputError(f"there is no plan to export: the run ended as {plan.summary.status!r}")
    if not (report := check_plan(plan)).passed:
        raise FailedCheck(fault_lines(report))
    own = OwnFiles(folder, MANIFEST, format, plan.study.read_from.paths)
    try:
        names, _ = own.replace(lambda new: write_format(plan, format, new, units))
    except OSError as error:
        raise InputError(f"nothing can be exported to {folder}: {error.strerror}. Give --out another folder.") from None
    return [folder / name for name in names]


def write_format(plan: Plan, format: str, folder: Path, units: Units) -> None:
    """Into an empty folder, with one of its own for each of several campuses where the format holds one."""
    writer, options = _writer(format), {"units": units} if format in DRAWINGS else {}
    parts = shown_plans(plan) if format in CAMPUS_FORMATS else [plan]
    stems = safe_names(part.campus.site for part in parts)
    for part in parts:
        target = folder / stems[part.campus.site] if len(parts) > 1 else folder
        target.mkdir(exist_ok=True)
        writer(part, target, **options)


def _writer(format: str) -> Callable[..., None]:
    """Imported on use, since some bring in libraries that take seconds to load."""
    if format == "dxf":
        from gridhall.exports.formats.dxf import write_dxf

        return write_dxf
    if format in ("pdf", "svg"):
        from gridhall.exports.formats import cad

        return {"pdf": cad.write_pdf, "svg": cad.write_svg}[format]
    if format in ("gpkg", "geojson", "kml"):
        from gridhall.exports.formats import gis

        return {"gpkg": gis.write_gpkg, "geojson": gis.write_geojson, "kml": gis.write_kml}[format]
    if format in ("mps", "lp"):
        from gridhall.runner import model_files

        return {"mps": model_files.write_mps, "lp": model_files.write_lp}[format]
    if format == "xlsx":
        from gridhall.exports.formats.workbook import write_xlsx

        return write_xlsx
    from gridhall.exports.formats import cable_schedule, ifc, kubernetes, netbox, prometheus, slurm

    return {
        "ifc": ifc.write_ifc,
        "cable-schedule": cable_schedule.write_cable_schedule,
        "netbox": netbox.write_netbox,
        "slurm": slurm.write_slurm,
        "kubernetes": kubernetes.write_kubernetes,
        "prometheus": prometheus.write_prometheus,
    }[format]
