"""The tab Files: start a study, bring in files, and see what was understood of them."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from nicegui import events, ui

from gridhall.errors import InputError
from gridhall.exports.drawing.backends.screen import Drawing, PlanView
from gridhall.exports.drawing.previews import hall_preview, preview_subjects, site_preview
from gridhall.readers.dxf.sketch import DxfDrawing
from gridhall.study.halls import ListedHall
from gridhall.study.sites import Site
from gridhall.study.tables import TABLES
from gridhall.wording import counted
from gridhall.workbench.guard import MAX_UPLOAD_BYTES
from gridhall.workbench.inputs.editor import Editor
from gridhall.workbench.inputs.faults import PAGE_REMEDY
from gridhall.workbench.inputs.reach import real
from gridhall.workbench.inputs.sheets import Sheet
from gridhall.workbench.inputs.uploads import ROLES, bring_in, start_from_example
from gridhall.workbench.page.ranking import sites_map
from gridhall.workbench.page.view import View, aside, button, choice, show, title
from gridhall.workbench.page.words import label_of

MOST_HEADINGS, MOST_DRAWINGS = 60, 12
LAYER_COLUMNS = ("outline_layer", "obstacle_layers", "door_layers")


def files_tab(view: View) -> None:
    bench = view.bench
    view.redrawn(lambda: (bench.workspace, bool(bench.workspace.draft)), lambda: _start(view))
    _upload(view)
    view.redrawn(lambda: bench.reading, lambda: _understood(view))
    sites_map(view)


def _start(view: View) -> None:
    reach = view.bench.workspace.reach
    if not view.bench.workspace.draft:
        title("Start a study", "Drop in a broker's spreadsheet or a parcel file below, or try three invented sites.")
        button("Start from the example", view.editing("Start from the example", start_from_example), is_main=True)
    paths = sorted([*reach.folder.glob("*.toml"), *reach.folder.glob("*/*.toml")])
    if others := {str(path.relative_to(reach.folder)): real(path) for path in paths if path != reach.study_file}:
        choice(
            "Open another study",
            list(others),
            on_change=lambda event: view.run(partial(view.bench.open, others[event.value])),
        )


def _upload(view: View) -> None:
    async def uploaded(event: events.UploadEventArguments) -> None:
        name, data = event.file.name, await event.file.read()
        drop.reset()
        await view.edit(f"Add {name}", lambda editor: bring_in(editor, role.value, name, data, site.value or ""))

    def names() -> list[str]:
        sheet = view.bench.reading.sheets.get("sites")
        return list(dict.fromkeys(sheet.text(number, "site") for number in sheet.rows)) if sheet else []

    title("Add a file", "Say what it holds, then drop it in. Nothing is written to your folder until you save.")
    with ui.row():
        role = choice("The file holds", {key: label for key, (label, _) in ROLES.items()}, "sites")
        site = choice("At the site", [], with_input=True).bind_visibility_from(role, "value", value="drawing")
    view.follow(site, names, lambda: site.set_options(names(), value=next(iter(names()), None)))
    too_large = partial(view.tell, f"A file may have at most {MAX_UPLOAD_BYTES / 1e6:g} MB.", "negative")
    drop = ui.upload(
        label="Drop a file here, or press +", auto_upload=True, max_file_size=MAX_UPLOAD_BYTES, on_upload=uploaded
    )
    drop.on_rejected(lambda: too_large()).props("flat bordered").classes("w-full")


def _understood(view: View) -> None:
    reading = view.bench.reading
    if reading.sheets:
        title("What was understood")
    if halls := reading.sheets.get("halls"):
        for number in [n for n in halls.rows if halls.text(n, "drawing").lower().endswith(".dxf")][:MOST_DRAWINGS]:
            view.slow(
                lambda: None,
                partial(_layers_of, view, halls.text(number, "drawing")),
                partial(_layers, view, halls, number),
            )
    for sheet in reading.sheets.values():
        _columns(view, sheet)
    if subjects := preview_subjects(reading.study) if reading.study else []:
        names = [f"{site.name}, hall {hall.name}" if hall else site.name for site, hall in subjects]
        picked = choice("Preview of", dict(enumerate(names)), 0, with_input=True)
        view.slow(lambda: picked.value, lambda: _preview(*subjects[picked.value or 0]), _show_preview)


def _columns(view: View, sheet: Sheet) -> None:
    ours = {index: name for name, index in sheet.indices.items()}
    options = {name: label_of(name) for name in TABLES[sheet.table]}

    def match(index: int, name: str | None, editor: Editor) -> None:
        if index in ours:
            editor.set(("sites", "columns", sheet.table, ours[index]), None)
        if name:
            editor.set(("sites", "columns", sheet.table, name), sheet.grid.headings[index])

    def draw() -> None:
        aside("Choose what each of the file's headings means. A column with nothing chosen is kept, but not read.")
        with ui.element().classes("fields"):
            for index, heading in enumerate(sheet.grid.headings[:MOST_HEADINGS]):
                box = choice(heading, options, ours.get(index), with_input=True, clearable=True)
                box.props("stack-label").props["hint"] = next(
                    (row[index][:40] for row in sheet.rows.values() if row[index]), ""
                )
                box.on_value_change(
                    lambda event, at=index: view.edit("Match a column", partial(match, at, event.value))
                )

    text = f"{sheet.table.capitalize()}: {counted(len(sheet.rows), 'row')} of {Path(sheet.written).name}"
    text += f", with {len(ours)} of {len(sheet.grid.headings)} columns read"
    is_unsure = any(PAGE_REMEDY in one.text and sheet.grid.label in one.text for one in view.bench.reading.faults)
    with ui.expansion(text, value=is_unsure).classes("fold") as fold:
        view.drawn_if(lambda: fold.value, draw)


def _layers_of(view: View, written: str) -> list[str]:
    workspace = view.bench.workspace
    with suppress(InputError, OSError):  # the study's own faults say why
        drawing = DxfDrawing(workspace.reach.source(workspace.draft, workspace.reach.path_of(written)), ())
        return sorted(drawing.layers.values())
    return []


def _layers(view: View, halls: Sheet, number: int, layers: list[str]) -> None:
    async def pick(column: str, event: events.ValueChangeEventArguments) -> None:
        text = "|".join(event.value) if isinstance(event.value, list) else event.value or ""
        await view.edit(f"{label_of(column)} = {text}", lambda editor: editor.set_cell("halls", number, column, text))

    ui.label(f"Layers of hall {halls.text(number, 'hall')}").classes("font-bold")
    with ui.element().classes("fields"):
        for column in LAYER_COLUMNS:
            given, is_list = [name for name in halls.text(number, column).split("|") if name], column.endswith("s")
            value = given if is_list else next(iter(given), None)
            options = list(dict.fromkeys([*layers, *given]))
            choice(label_of(column), options, value, multiple=is_list, on_change=partial(pick, column))


def _preview(site: Site, hall: ListedHall | None) -> tuple[str, Drawing]:
    preview = hall_preview(site, hall) if hall else site_preview(site)
    picture = PlanView(preview.bounds_m, tallest=0.5)
    picture.draw(preview.canvas)
    picture.key = {pen.about: (pen.fill or pen.colour, "area") for pen in preview.legend}
    return preview.title.replace("\n", ": "), picture.drawing()


def _show_preview(made: tuple[str, Drawing]) -> None:
    aside(made[0])
    show(made[1], made[0])
