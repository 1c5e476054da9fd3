"""The tab Cases: named cases, side by side."""

from functools import partial

from nicegui import ui

from gridhall.exports.rounded import dollars
from gridhall.exports.sentences.comparison import term_words
from gridhall.workbench.page.view import View, aside, button, title
from gridhall.workbench.solving.outcome import facts


def cases_tab(view: View) -> None:
    bench = view.bench

    async def keep() -> None:
        text, name.value = name.value.strip()[:40] or f"Case {len(bench.cases) + 1}", ""
        await view.run(lambda: bench.change(lambda: bench.workspace.name_case(text, bench.workspace.draft)))

    title("Cases", "Keep the inputs as they are now, change them, and set the answers side by side.")
    with ui.row().classes("items-center"):
        name = ui.input("Name of this case").props("dense outlined").on("keydown.enter", keep)
        button("Keep this case", keep, is_main=True)
    view.drawn_if(lambda: bench.cases and (bench.cases, bench.results), partial(_side_by_side, view))


def _side_by_side(view: View) -> None:
    bench, workspace, columns = view.bench, view.bench.workspace, {}
    for name, case in bench.cases.items():
        result = bench.results.get(case.digest)
        columns[name] = facts(result) if result else {"Site": "Not solved yet" if case.study else "It has faults"}
        terms_usd = result.outline.pv_terms_usd if result and result.outline else {}
        columns[name] |= {f"Cost of {term_words(term)}": dollars(usd) for term, usd in terms_usd.items() if usd}
    with ui.element().classes("side-by-side").style(f"--cases: {len(columns)}"):
        for text in ("", *columns):
            ui.label(text).classes("font-bold")
        ui.label()
        for name in columns:
            with ui.row().classes("gap-1"):
                back = partial(workspace.go_on_to, f"Open {name}", workspace.kept.cases.get(name, workspace.draft))
                for text, act in (("Open", back), ("Delete", partial(workspace.name_case, name, None))):
                    made = button(text, partial(view.run, partial(bench.change, act))).props("dense padding='0 10px'")
                    made.props["aria-label"] = f"{text} {name}"
        for label in dict.fromkeys(label for column in columns.values() for label in column):
            aside(label)
            texts = [column.get(label, "") for column in columns.values()]
            for text in texts:
                ui.label(text).classes("differs" if text != texts[0] else "")
