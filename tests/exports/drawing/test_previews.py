import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg

from gridhall.errors import InputError
from gridhall.exports.drawing import previews
from gridhall.exports.drawing.backends.png import png_figure
from gridhall.exports.drawing.layers import PENS, rack_pen
from gridhall.exports.drawing.previews import FREE_LAND, hall_preview, site_preview
from gridhall.exports.names import safe_names
from gridhall.study.halls import ListedHall
from tests.support.studies import make_site, make_study

HALL = ListedHall(
    name="A",
    outline=shapely.box(0, 0, 40, 20).difference(shapely.box(30, 8, 34, 12)),
    obstacles=[shapely.box(4, 4, 6, 6)],
    doors=[shapely.box(10, 0, 13, 3)],
    installed=[{"name": "old", "x_m": 20, "y_m": 10, "width_m": 1, "depth_m": 4, "rotation_deg": 90, "rated_kw": 9}],
)


def colours_at(figure, *points):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = canvas.buffer_rgba()
    places = figure.axes[0].transData.transform(points).astype(int)
    return ["#" + bytes(pixels[len(pixels) - y, x, band] for band in range(3)).hex() for x, y in places]


def test_a_hall_shows_each_thing_where_it_is():
    figure = png_figure(*hall_preview(make_site(), HALL))
    floor, hole, column, rack, door = colours_at(figure, (2, 15), (32, 10), (5, 5), (21.5, 10), (11, 1))
    assert (floor, hole) == (PENS["A-WALL"].fill, "#ffffff")
    assert (column, rack) == (PENS["S-COLS"].fill, rack_pen("installed").fill)
    assert door not in (floor, hole)
    assert "40 by 20 m, 784 m²" in figure.axes[0].get_title()


def test_a_site_shows_its_setback_its_exclusions_and_its_halls_as_placed():
    hall = HALL.model_copy(update={"x_m": -100, "rotation_deg": 90})  # from x = -120 to -100, y = 0 to 40
    site = make_site(land_ha=9, exclusions=shapely.box(100, -150, 150, 150), halls=[hall])  # 300 m square
    figure = png_figure(*site_preview(site))
    free, setback, built = colours_at(figure, (0, 0), (-143, 0), (-110, 6))
    assert (free, setback, built) == (FREE_LAND.fill, PENS["C-PROP-LINE"].fill, PENS["C-BLDG-OTLN"].fill)
    labels = [text.get_text() for text in figure.legends[0].get_texts()]
    assert labels[1:3] == ["free land: 6.3 ha", "excluded: 1.5 ha"]  # 235 by 270, and 50 by 300


def test_files_stay_in_the_folder_whatever_sites_are_called(tmp_path):
    sites = [make_site("../$\\oops$ 東", halls=[HALL], parcel_is_assumed=True), make_site("mill"), make_site("MILL")]
    paths = previews.write_previews(make_study(sites=sites), tmp_path / "out")
    assert sorted(paths) == sorted((tmp_path / "out").iterdir())
    assert [path.name for path in paths[1:]] == ["site mill.png", "site MILL-2.png"]
    assert paths[0].read_bytes().startswith(b"\x89PNG")


def test_previews_are_bounded_and_can_be_chosen(tmp_path, monkeypatch):
    monkeypatch.setattr(previews, "MAX_PREVIEWS", 1)
    study = make_study(sites=[make_site("Alder"), make_site("Birch")])
    assert [path.stem for path in previews.write_previews(study, tmp_path)] == ["site Alder"]
    assert [path.stem for path in previews.write_previews(study, tmp_path, ["Birch"])] == ["site Birch"]
    pinned = make_study(sites=study.sites, pins=[{"site": "Birch"}])
    assert [path.stem for path in previews.write_previews(pinned, tmp_path)] == ["site Birch"]
    with pytest.raises(InputError, match="no site Cedar"):
        previews.write_previews(study, tmp_path, ["Cedar"])


def test_file_names_are_safe_on_windows_and_unique():
    names = ["Köln Süd", "a/b", "A:B", "a_b-2", "con", "..", "", "-rf", "é" * 300]
    stems = ["Köln Süd", "a_b", "A_B-2", "a_b-2-2", "con_", "__", "_", "rf", "é" * 40]
    assert safe_names(names) == dict(zip(names, stems, strict=True))
