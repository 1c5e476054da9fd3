"""The page that every report is built on: styles, filters, macros and the charting library, all in one file.

A template extends `shell.html`, fills the blocks `title` and `body`, and may import the macros of `parts.html`.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import jinja2
from markupsafe import Markup

from gridhall.exports.report.tables import cell, shown_table
from gridhall.exports.rounded import dollars, megawatts, month_name, number, percent
from gridhall.exports.sentences.comparison import PRICE_ERRORS
from gridhall.exports.sentences.gpus import per_gpu_hour, physical_names, reference_name
from gridhall.exports.sentences.summary import fault_lines, refusal_lines
from gridhall.study.months import month_text
from gridhall.wording import counted

SCRIPTS = Path(__file__).with_name("scripts")
FILTERS = (cell, counted, dollars, fault_lines, megawatts, month_name, number, percent, refusal_lines, shown_table)
GPU_WORDS = (per_gpu_hour, physical_names, reference_name)


def render(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> jinja2.Environment:
    folders = [jinja2.PackageLoader(f"gridhall.exports.{package}") for package in ("report", "batch_report")]
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader(folders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a template is mostly rendered once, so folding its constants costs more than it saves
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.globals.update(script=lambda name: _inline(SCRIPTS / name), chart_library=_chart_library)
    templates.globals.update({each.__name__: each for each in GPU_WORDS}, price_errors=PRICE_ERRORS)
    templates.filters.update({each.__name__: each for each in FILTERS}, month=month_text)
    return templates


def _chart_library() -> Markup:
    """plotly.js, as the plotly package ships it. Only the file is needed, so the package is not imported."""
    package = find_spec("plotly")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("The report needs the package plotly: pip install plotly", name="plotly")
    return _inline(Path(package.origin).with_name("package_data") / "plotly.min.js")


def _inline(path: Path) -> Markup:
    return Markup(f"<script>\n{path.read_text(encoding='utf-8')}</script>")
