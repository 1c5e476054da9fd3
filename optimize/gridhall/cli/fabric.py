"""`gridhall fabric`: size and judge a fabric without a study."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gridhall.cli.codes import CHECK_FAILED, INFEASIBLE
from gridhall.errors import InputError
from gridhall.wording import listed, printable

if TYPE_CHECKING:
    from gridhall.analysis.cable_lists import ListedFabric
    from gridhall.analysis.sized_fabric import SizedFabric, Unfit
    from gridhall.plan.result import CheckReport

SIZING_OPTIONS = ("gpus", "rack", "planes", "topology", "compare")
NAMES_SHOWN = 8


def _patterns(what: str) -> Any:
    return typer.Option(metavar="PATTERN", help=f"With --cables: {what}. May be repeated.")


def fabric(
    context: typer.Context,
    gpus: Annotated[int | None, typer.Option(help="GPUs to join; rounded up to whole racks.")] = None,
    rack: Annotated[str, typer.Option(help="A rack or a server of `gridhall catalog`.")] = "gb300-nvl72",
    switch: Annotated[
        str | None,
        typer.Option(help="A switch of `gridhall catalog`; q3400 if left out. With --cables: count its ports."),
    ] = None,
    planes: Annotated[int, typer.Option(help="Separate fabrics among which each NIC is split.")] = 1,
    oversubscription: Annotated[float, typer.Option(help="The worst ratio allowed, end to end: 3 means 3:1.")] = 1.0,
    topology: Annotated[str, typer.Option(help="leaf-spine or dragonfly.")] = "leaf-spine",
    compare: Annotated[
        bool, typer.Option("--compare", help="Set InfiniBand and RoCE leaf-spine beside a dragonfly.")
    ] = False,
    cables: Annotated[
        str | None, typer.Option(metavar="FILE", help="Judge your own cable list, in CSV or .xlsx, instead.")
    ] = None,
    nodes: Annotated[list[str] | None, _patterns('the names of the nodes, as in "gpu-*"')] = None,
    leaves: Annotated[list[str] | None, _patterns("switches that are leaves")] = None,
    spines: Annotated[list[str] | None, _patterns("switches that are spines or cores")] = None,
    ignore: Annotated[list[str] | None, _patterns("devices to leave out, such as storage")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Size a compute fabric, and judge its wiring by maximum flow; or judge a cable list of your own."""
    patterns = {"nodes": nodes or [], "leaves": leaves or [], "spines": spines or [], "ignore": ignore or []}
    if cables is not None:
        sources = {name: context.get_parameter_source(name) for name in SIZING_OPTIONS}
        if given := [name for name, source in sources.items() if source and source.name != "DEFAULT"]:
            raise InputError(f"--{given[0]} sizes a new fabric, and --cables judges one that you have; leave one out")
        _judge_list(cables, oversubscription, patterns, switch, as_json)
        return
    if gpus is None or any(patterns.values()):
        raise InputError("give --gpus N to size a fabric, or --cables FILE to judge your own; a pattern needs --cables")

    from gridhall.analysis import fabrics
    from gridhall.engineering.unbuildable import Unbuildable

    switch = "q3400" if switch is None else switch
    try:
        sized = fabrics.fabric(rack, switch, gpus, planes=planes, oversubscription=oversubscription, topology=topology)
    except Unbuildable as refusal:
        typer.echo(f"No such fabric can be built: {refusal.message}.", err=True)
        raise typer.Exit(INFEASIBLE) from None
    rivals = fabrics.compare_fabrics(sized, oversubscription) if compare else []
    judged = [one for one in rivals or [sized] if isinstance(one, fabrics.SizedFabric)]
    unfit = [one for one in rivals if isinstance(one, fabrics.Unfit)]
    others = {"comparison": [rival.model_dump(mode="json") for rival in rivals]} if compare else {}
    _show(
        sized.model_dump(mode="json") | others if as_json else None,
        _comparison(sized, judged, unfit) if compare else _description(sized),
        [f"{one.title}: {fault.rule}: {fault.message}" for one in judged for fault in one.check.faults],
    )


def _judge_list(path: str, limit: float, patterns: dict[str, list[str]], switch: str | None, as_json: bool) -> None:
    from gridhall.analysis.cable_lists import fabric_of_cables

    judged = fabric_of_cables(path, oversubscription=limit, switch=switch, **patterns)
    for note in judged.notes:
        typer.echo(printable(f"note: {note}"), err=True)
    failed = [f"{fault.rule}: {fault.message}" for fault in judged.check.faults]
    _show(judged.model_dump(mode="json") if as_json else None, _judgement(judged), failed)


def _show(document: dict[str, Any] | None, lines: Iterator[str], failed: list[str]) -> None:
    """The JSON document or, where none is asked for, the lines."""
    typer.echo(json.dumps(document, indent=2, allow_nan=False) if document else "\n".join(map(printable, lines)))
    if failed:
        typer.echo("\n".join(["The check failed.", *map(printable, failed)]), err=True)
        raise typer.Exit(CHECK_FAILED)


def _judgement(judged: "ListedFabric") -> Iterator[str]:
    from gridhall.analysis.cable_lists.judgement import ratio_text

    yield f"{judged.nodes:,} nodes, known by {judged.nodes_known_by}, and {judged.links:,} links"
    counts = f"{judged.leaves:,} leaves, {judged.spines:,} spines, {judged.cores:,} cores"
    yield f"{judged.planes} plane{'s' * (judged.planes > 1)} of {judged.tiers} tier{'s' * (judged.tiers > 1)}: {counts}"
    by_switch, by_flow = map(ratio_text, (judged.oversubscription_by_switch, judged.oversubscription_by_flow))
    yield f"Oversubscription: {by_switch} by switch, {by_flow} by maximum flow"
    if judged.worst_switches:
        yield ""
        yield from _table(
            ["Worst switch", "Tier", f"Down, {judged.unit}", f"Up, {judged.unit}", "Ratio"],
            [
                [one.switch, one.role, f"{one.down:,.10g}", f"{one.up:,.10g}", ratio_text(one.oversubscription)]
                for one in judged.worst_switches
            ],
        )
    if cut := judged.weakest_cut:
        yield ""
        yield (
            f"Weakest cut, {ratio_text(cut.oversubscription)}: {cut.capacity:,.10g} {judged.unit} "
            f"for a demand of {cut.demand:,.10g}"
        )
        yield f"  One side:   {listed(cut.side, NAMES_SHOWN)}"
        yield f"  Other side: {listed(cut.other_side, NAMES_SHOWN)}"
        crossing = (f"{one.from_device} to {one.to_device} ({one.links})" for one in cut.crossing)
        yield f"  Crossing:   {sum(one.links for one in cut.crossing):,} links: {listed(crossing, NAMES_SHOWN // 2)}"
    if judged.cuts_examined:
        yield ""
        yield from _table(
            ["Cuts examined", "Measured", "Of"],
            [[count.kind, f"{count.measured:,}", f"{count.found:,}"] for count in judged.cuts_examined],
        )
        yield "No cut is weaker." if judged.all_cuts_examined else "A cut that was not examined may be weaker."
    yield ""
    yield _verdict(judged.check)


def _description(sized: "SizedFabric") -> Iterator[str]:
    planes = f"{sized.planes} plane{'s' * (sized.planes > 1)}"
    yield f"{sized.title} of {sized.switch} for {sized.gpus:,} GPUs in {sized.rack} racks"
    if sized.topology == "dragonfly":
        groups = f"{sized.groups:,} group{'s' * (sized.groups > 1)}"
        yield f"{planes} of {groups}, {sized.oversubscription:.3g}:1: {sized.switches:,} switches"
    else:
        counts = f"{sized.leaves:,} leaves, {sized.spines:,} spines, {sized.cores:,} cores"
        yield f"{planes} of {sized.tiers} tiers, {sized.oversubscription:.3g}:1: {counts}"
    yield f"{_millions(sized.cost_usd)} for switches and cables; the switches draw up to {sized.switch_kw:,.0f} kW"
    yield ""
    yield from _table(
        ["Cables", "Links", "Assumed length", "Medium", "Cost"],
        [[c.tier, f"{c.links:,}", f"{c.length_m:g} m", c.medium, _millions(c.cost_usd)] for c in sized.cables],
    )
    if sized.shapes[1:]:
        yield ""
        yield from _table(
            ["Shapes within the limit", "Leaves", "Spines", "Cores", "Links", "Ratio", "Cost"],
            [
                [
                    f"pods of {one.pod_racks}",
                    *(f"{count:,}" for count in one.counts),
                    _ratio(one.oversubscription),
                    _millions(one.cost_usd),
                ]
                for one in sized.shapes
            ],
        )
    yield ""
    yield from _table(
        ["Tightest cut", "Flow, Tb/s", "Ratio", "Worst switch to lose", "Flow left"],
        [
            [
                cut["tightest"],
                f"{cut['flow_gbps'] / 1000:,.1f}",
                _ratio(cut["oversubscription"]),
                cut["worst_switch"],
                _flow_left(cut["flow_left_at_least_gbps"], cut["flow_left_gbps"], cut["flow_gbps"]),
            ]
            for cut in sized.check.measured["cuts"]
        ],
    )
    yield ""
    yield _verdict(sized.check)


def _comparison(sized: "SizedFabric", rivals: Sequence["SizedFabric"], unfit: Sequence["Unfit"]) -> Iterator[str]:
    yield f"Fabrics for {sized.gpus:,} GPUs in {sized.rack} racks"
    yield ""
    yield from _table(
        ["Fabric", "Switch", "Switches", "Cables", "Cost", "Worst cut", "Check"],
        [
            [
                one.title,
                one.switch,
                f"{one.switches:,}",
                f"{one.links:,}",
                _millions(one.cost_usd),
                _ratio(one.worst_cut),
                "passed" if one.check.passed else "FAILED",
            ]
            for one in rivals
        ],
    )
    yield ""
    yield from (f"No {one.title} fits. {one.reason}." for one in unfit)
    lengths_m = {cables.tier: cables.length_m for one in rivals for cables in one.cables}
    yield "Assumed lengths: " + ", ".join(f"{tier} {length_m:g} m" for tier, length_m in lengths_m.items())
    yield "A cut's flow assumes ideal routing, which a dragonfly needs more than leaf-spine does."


def _verdict(check: "CheckReport") -> str:
    if check.passed:
        return f"Check passed: {', '.join(check.rules)}"
    return f"Check FAILED: {', '.join(dict.fromkeys(fault.rule for fault in check.faults))}"


def _table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Plain columns that no terminal width cuts short: the first to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for first, *rest in (header, *rows):
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])


def _flow_left(least: int, found: int, flow: int) -> str:
    return " to ".join(dict.fromkeys(f"{left / max(1, flow):.2%}" for left in (least, found)))


def _ratio(ratio: float | None) -> str:
    return "no flow" if ratio is None else f"{ratio:.3g}:1"


def _millions(usd: float) -> str:
    return f"${usd / 1e6:,.2f}M"
