"""The outside audits of a plan folder, which share no code with Gridhall.

They are told three things that they would assume: the ports of the study's own switches, the demand in the
chosen rack's GPUs, and that a CSV cell which looks like a formula has a leading apostrophe.
"""

import math
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from gridhall.engineering.job.useful_work import gpu_worth

SCRIPT = Path(__file__).resolve().parents[3] / "shared" / "acceptance" / "audit.py"


def _loaded(path):
    spec = spec_from_file_location(path.stem, path)
    spec.loader.exec_module(script := module_from_spec(spec))
    read_rows = script.read_rows
    script.read_rows = lambda path: [
        {column: cell.removeprefix("'") for column, cell in row.items()} for row in read_rows(path)
    ]
    return script


def applies(plan):
    return SCRIPT.exists() and len(plan.summary.campuses) == 1 and not plan.scenarios


def findings(plan, draft, folder):
    """Of the site, and then of the racks and fabric. The first knows no colo, and the second only one cluster."""
    of_the_site = [] if plan.site.is_colo else list(_loaded(SCRIPT.with_name("site_audit.py")).audit_site(folder))
    if plan.campus.clusters[1:]:
        return of_the_site
    script, study, campus = _loaded(SCRIPT), plan.study, plan.campus
    script.RADIX = {campus.switch: study.catalog.switches[campus.switch].ports * campus.fabric.planes}
    gpus = math.ceil(draft.document["demand"][-1]["total_gpus"] / gpu_worth(study, campus.rack) - 1e-9)
    return [*of_the_site, *script.audit(folder, draft.document | {"demand": [{"total_gpus": gpus}]}, draft.feeds)]
