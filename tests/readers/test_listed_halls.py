import io

import ezdxf
import pytest
import shapely

from gridhall.readers.hall_places import misplaced_halls
from gridhall.study.halls import ListedHall
from tests.support.studies import make_site
from tests.support.study_files import JAN_2028, SITES, faults, read, said, with_columns

HALLS = "site,hall,drawing,outline_layer,obstacle_layers\nBirch,East,hall.dxf,Walls,Columns | Rooms\n"
INSTALLED = "site,hall,rack,x_m,y_m,rated_kw\nbirch,east,R1,2,3,12\nBirch,East,R2,2.6,3,8 kW\n"
LISTED = {"sites.halls": "halls.csv", "sites.installed": "installed.csv"}


@pytest.fixture(scope="module")
def files():
    drawing = ezdxf.new(units=ezdxf.units.M)
    for layer, (x, y, width, depth) in {
        "Walls": (0, 0, 30, 20),
        "Columns": (10, 10, 1, 1),
        "Rooms": (20, 5, 4, 4),
    }.items():
        corners = [(x, y), (x + width, y), (x + width, y + depth), (x, y + depth)]
        drawing.modelspace().add_lwpolyline(corners, close=True, dxfattribs={"layer": layer})
    text = io.StringIO()
    drawing.write(text)
    return {"hall.dxf": text.getvalue(), "halls.csv": HALLS, "installed.csv": INSTALLED}


def test_a_listed_hall_with_its_racks(tmp_path, files):
    halls = with_columns(HALLS, ready=["Jan 2028"], lease_usd_per_month=["$1.2M/year"], max_it_mw=["unlimited"])
    alder, birch = read(tmp_path, LISTED, files=files | {"halls.csv": halls}).sites
    (hall,) = birch.halls
    assert (hall.outline.area, sorted(shape.area for shape in hall.obstacles)) == (600, [1, 16])
    assert (hall.ready, hall.lease_usd_per_month, hall.max_it_mw) == (JAN_2028, 100_000, None)
    assert [(rack.name, rack.x_m, rack.rated_kw) for rack in hall.installed] == [("R1", 2, 12), ("R2", 2.6, 8)]
    assert (alder.build_halls, birch.build_halls) == (True, False)


def test_the_rows_and_the_hub_can_be_fixed(tmp_path, files):
    def halls(**columns):
        return files | {"halls.csv": with_columns(HALLS, **{name: [cell] for name, cell in columns.items()})}

    (hall,) = read(tmp_path, LISTED, files=halls(rows_deg="90", hub_x_m="10 ft", hub_y_m="5")).sites[1].halls
    assert (hall.rows_deg, hall.hub_x_m, hall.hub_y_m) == (90, 3.048, 5)
    (hall,) = read(tmp_path, LISTED, files=halls(rows_deg="", hub_x_m="", hub_y_m="")).sites[1].halls
    assert (hall.rows_deg, hall.hub_x_m) == (None, None)
    assert said(faults(tmp_path, LISTED, files=halls(hub_x_m="3")), "row 2", "give both")
    assert said(faults(tmp_path, LISTED, files=halls(hub_x_m="31", hub_y_m="5")), "(31, 5), outside the hall")
    assert said(faults(tmp_path, {"hall.hub_x_m": 3, "hall.hub_y_m": -1}), "(3, -1), outside the hall")


def test_a_site_builds_beside_its_listed_halls_only_if_it_says_so(tmp_path, files):
    pin = {"pin": [{"site": "Birch", "hall": "H1"}]}
    assert said(faults(tmp_path, LISTED | pin, files=files), 'no hall "H1"', "East")
    assert read(tmp_path, LISTED | pin, files=files, sites=with_columns(SITES, build_halls=["", "Yes"])).pins


@pytest.mark.parametrize(
    ("changed", "cell"),
    [
        ({"halls.csv": with_columns(HALLS, lease_usd_per_month=[""])}, "halls.csv row 2, column lease_usd_per_month"),
        ({"halls.csv": HALLS.replace("hall.dxf", "")}, "halls.csv row 2, column drawing"),
        ({"installed.csv": INSTALLED.replace(",12", ",")}, "installed.csv row 2, column rated_kw"),
    ],
)
def test_a_blank_sets_the_site_aside(tmp_path, files, changed, cell):
    (birch,) = read(tmp_path, LISTED, files=files | changed).incomplete
    assert birch.reason == f"{cell} is blank"


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"halls.csv": HALLS + "Birch,West,hall.dxf,Walls,\n"}, ["East and West overlap"]),
        ({"halls.csv": HALLS + "Birch,EAST,hall.dxf,Walls,\n"}, ["row 3", "also in"]),
        ({"halls.csv": HALLS.replace("hall.dxf", "hal.dxf")}, ["halls.csv row 2", '"hall.dxf"?']),
        ({"halls.csv": HALLS.replace("Walls", "Wall")}, ["halls.csv row 2", "no layer Wall"]),
        ({"installed.csv": INSTALLED.replace("2,3,12", "0.2,3,12")}, ["row 2", "not wholly inside", "0 to 30"]),
        ({"installed.csv": INSTALLED.replace("2.6", "2.3")}, ['"R2" overlaps rack "R1"']),
        ({"installed.csv": with_columns(INSTALLED, rotation_deg=[90, 0])}, ["overlaps"]),
        ({"installed.csv": INSTALLED.replace("R2", "r1")}, ["row 3", "also in"]),
        ({"installed.csv": INSTALLED.replace("east", "Eats")}, ['no listed hall "Eats"', '"East"?']),
    ],
)
def test_a_faulty_hall(tmp_path, files, changed, words):
    assert said(faults(tmp_path, LISTED, files=files | changed), *words)


def test_an_offset_sets_two_copies_of_a_drawing_apart(tmp_path, files):
    halls = with_columns(HALLS + "Birch,West,hall.dxf,Walls,\n", x_m=["", "-100 ft"])
    birch = read(tmp_path, LISTED, files=files | {"halls.csv": halls}).site("Birch")
    assert [hall.x_m for hall in birch.halls] == [0, -30.48]


def test_layers_that_may_hold_columns_are_not_passed_over_in_silence(tmp_path, files):
    assert not read(tmp_path, LISTED, files=files).warnings
    bare = files | {"halls.csv": "site,hall,drawing,outline_layer\nBirch,East,hall.dxf,Walls\n"}
    assert said(read(tmp_path, LISTED, files=bare).warnings, "obstacle_layers is blank", "Columns, Rooms")


def test_a_hall_far_from_its_parcel_is_given_the_way_back(tmp_path, files):
    halls = with_columns(HALLS, x_m=[5000], y_m=[-90])  # its middle is at (5015, -80)
    warnings = read(tmp_path, LISTED, files=files | {"halls.csv": halls}).warnings
    assert said(warnings, '"East"', "off the parcel", "adding -5015 to x_m and 80 to y_m")


def test_a_hall_off_the_parcel_or_on_excluded_land_is_warned_of():
    hall = ListedHall(name="A", outline=shapely.box(0, 0, 40, 20), x_m=120)  # the parcel ends at x = 150
    warnings = list(misplaced_halls(make_site(land_ha=9, exclusions=shapely.box(100, 0, 125, 50), halls=[hall])))
    assert said(warnings, "200 m²", "off the parcel") and said(warnings, "100 m²", "on excluded land")


@pytest.mark.parametrize(
    ("heading", "meant"),
    [("Lease cost", "lease_usd_per_month"), ("Monthly rent", "lease_usd_per_month"), ("Doors", "door_layers")],
)
def test_a_column_in_plain_words_is_not_passed_over_in_silence(tmp_path, files, heading, meant):
    halls = with_columns(HALLS, **{heading: [150_000], "Lease expiry": [2040]})
    (warning,) = read(tmp_path, LISTED, files=files | {"halls.csv": halls}).warnings
    assert f'"{heading}" is not used; if it is {meant}' in warning
