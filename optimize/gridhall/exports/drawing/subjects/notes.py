"""What every drawing says of its plan, and its north arrow and scale bar."""

from collections.abc import Iterator

from gridhall.exports.drawing.canvas import Canvas
from gridhall.exports.drawing.layers import NOTE
from gridhall.exports.drawing.marks import Frame
from gridhall.exports.drawing.measures import Measures
from gridhall.exports.drawing.scene import Scene
from gridhall.plan.clusters import cluster_plans
from gridhall.plan.result import Plan
from gridhall.wording import counted

PURPOSE = "For planning, not for construction."


def plan_lines(plan: Plan) -> Iterator[str]:
    summary, campus = plan.summary, plan.campus
    yield f"Study: {summary.name}"
    for own in (own.campus for own in cluster_plans(plan)):
        name, racks = (
            f"Cluster {own.clusters[0].name}: " if campus.clusters[1:] else "",
            counted(own.compute_racks, "rack"),
        )
        yield f"{name}{own.gpus:,} GPUs in {racks} of {own.rack}, all live in {own.ready}"
        yield f"{own.it_mw:,.1f} MW of IT; {own.cooling} cooling; {campus.redundancy} power plant"
    yield "Status: optimal" if summary.status == "optimal" else f"Status: {summary.status}, NOT PROVEN the cheapest"
    yield "Check: passed" if summary.check.passed else "Check: FAILED. Do not build from this drawing."


def place_lines(scene: Scene, measures: Measures) -> Iterator[str]:
    yield f"Units: {measures.name}. x runs east and y north."
    yield f"Origin: latitude {scene.site.lat:.6f}, longitude {scene.site.lon:.6f} (WGS 84)"
    if scene.site.parcel_is_assumed:
        yield "The parcel is an assumed square of the site's area."
    for hall in scene.far[:1]:
        yield f"Hall {hall.name[:30]} is drawn {hall.footprint.distance(scene.parcel) / 1000:,.1f} km off the parcel."
        yield "Give x_m and y_m in the halls table to place it."


def north_arrow(paper: Canvas, x: float, y: float, degrees: float = 0) -> None:
    """About its centre, in millimetres."""
    frame = Frame(x, y, degrees)
    paper.circle(NOTE, (x, y), 7)
    paper.area(NOTE.solid, *frame.points([(0, 7), (-3, -5), (0, -2.5), (3, -5)]))
    paper.text(NOTE, "N", frame.point((0, 10.5)), 3.5)


def scale_bar(paper: Canvas, x: float, y: float, scale: float, measures: Measures) -> None:
    bar_m, words = measures.bar(0.08 * scale)
    bar_mm = 1000 * bar_m / scale
    for part in range(5):
        paper.box(NOTE if part % 2 else NOTE.solid, x + part * bar_mm / 5, y, bar_mm / 5, 1.8)
    paper.text(NOTE, "0", (x, y + 4.5), 2.5)
    paper.text(NOTE, words, (x + bar_mm, y + 4.5), 2.5)
