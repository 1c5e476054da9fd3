"""A planner's whole job, in Chromium."""

import io
import zipfile
from pathlib import Path

import ezdxf
import pytest

import gridhall
from gridhall.exports.rounded import dollars
from tests.support.browsers import chromium
from tests.support.serving import PROVEN, answered, cell, drop, pick, press, served, tab, type_in, visited

pytestmark = pytest.mark.slow
MILL = Path(__file__).parents[2] / "sites/existing-building/mill.dxf"
MARKUP = "<img src=x onerror=alert(1)>"
OFFERS = f"""Site,Latitude,Longitude,Land (acres),Quoted,Feed,Total MW,Ready,Broker
Alder,41.6,-93.5,30,72,A,30,2028-06,Smith & Co
{MARKUP},35.2,-101.7,40,90,A,30,2028-06,none
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def test_from_an_empty_folder_to_a_drawing(browser, tmp_path):
    (folder := tmp_path / "study").mkdir()
    (offers := tmp_path / "offers.csv").write_text(OFFERS)
    with served(folder, tmp_path / "home") as address:
        page = visited(browser, address)
        answered(page, "No study yet")
        drop(page, offers)
        answered(page, "to mend", "energy_usd_per_mwh")
        pick(page, "Quoted", "Energy ($ per MWh)")
        answered(page, "land_ha", "match one of its headings")
        pick(page, "Land (acres)", "Land (ha)")
        answered(page, PROVEN, "Alder")

        tab(page, "Sites")
        type_in(page, cell(page, 0, "energy_usd_per_mwh"), "dear")
        page.locator(".ag-cell.fault", has_text="dear").wait_for()
        type_in(page, cell(page, 0, "energy_usd_per_mwh"), "200")
        answered(page, PROVEN, f"Site: {MARKUP}, and was Alder")

        second = visited(browser, address, width=820)
        answered(second, PROVEN, MARKUP)
        assert second.evaluate("document.documentElement.scrollWidth") <= 820
        second.close()
        tab(page, "Ranking")
        press(page, "Pin Alder")
        answered(page, PROVEN, "Your pins and forbids cost $")
        press(page, "Undo")
        answered(page, PROVEN, f"Site: {MARKUP}")

        tab(page, "Campus")
        page.get_by_role("img", name="Site plan").wait_for()
        pick(page, "Show", "3D")
        page.locator(".js-plotly-plot canvas").first.wait_for(state="attached")
        tab(page, "Download")
        with page.expect_download() as download:
            press(page, "DXF")
        with zipfile.ZipFile(download.value.path()) as archive:
            name = min((name for name in archive.namelist() if name.endswith(".dxf")), key=len)
            drawing = ezdxf.read(io.StringIO(archive.read(name).decode(), newline=None))
        assert len(drawing.modelspace()) > 64

        assert not list(folder.iterdir())
        press(page, "Save")
        page.get_by_role("button", name="Saved").wait_for()
        summary = gridhall.solve(gridhall.load(folder / "study.toml")).summary
        page.reload()
        answered(page, PROVEN, dollars(summary.pv_cost_usd), dollars(summary.capex_usd))
        assert (folder / "offers.csv").read_text() == OFFERS.replace(",72,", ",200,")
        assert page.trouble == second.trouble == []
        page.close()


def test_settings_cases_and_a_hall_drawing(browser, tmp_path):
    with served(gridhall.init(tmp_path / "study"), tmp_path / "home") as address:
        page = visited(browser, address)
        answered(page, PROVEN)  # a change is named only beside an earlier answer
        tab(page, "Cases")
        press(page, "Keep this case")
        tab(page, "Settings")
        page.get_by_text("Money", exact=True).click()
        page.get_by_label("Discount rate").fill("8")
        page.keyboard.press("Tab")
        page.locator(".q-field--error", has_text="economics.discount_rate").wait_for()
        assert page.evaluate("document.activeElement.ariaLabel") == "Operating years"
        page.get_by_label("Discount rate").fill("12%")
        page.keyboard.press("Enter")
        answered(page, PROVEN, "Discount rate")
        tab(page, "Cases")
        press(page, "Keep this case")
        page.locator(".differs", has_text="$").first.wait_for()

        tab(page, "Files")
        pick(page, "The file holds", "A hall drawing")
        drop(page, MILL)
        pick(page, "Outline layer", "HALL")
        page.get_by_role("img", name="Alder, hall mill").wait_for()
        assert page.trouble == []
        page.close()
