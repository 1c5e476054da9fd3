"""A stored plan is judged by the rules that it was made under. All that differs between their editions is here.

Its prices need nothing of the kind: a plan folder holds its own study and catalogue.
"""

import re

FIRST_EDITION = 1  # of a plan.json that names none
EDITION = 3

# The edition from which each later rule holds.
PINNED_FEED_CONNECTS_AT_ONCE = 2  # before, it could wait for the last period
BOUND_COVERS_EVERY_SPLIT = 2  # before, only the shares that were tried, on a shortlist of sites
BUSES_ARE_SECTIONED = 2  # before, each bus was one pool, with no campus feeders, switching.csv or UPS bypass
TRAYS_ARE_COUNTED = 2  # before, there was no trays.csv, and a cable named no way
CABLES_COME_WITH_THEIR_RACKS = 2  # before, all came in the first month, with spares for the last pod's empty places
WAYS_IN_AND_OUT = 2  # before, no turning aisle and no limit on the walk to an exit
HALLS_HAVE_THEIR_OWN_PLANT = 2  # before, house and cooling plant were pooled over the campus
POWER_LOSSES_ARE_COOLED = 2  # before, the heat of transformers and UPS went nowhere
WHOLE_COST_IS_BILLED = 2  # before, three wider lines hid fire protection and controls, and a CDU was connected for free
BLOCKS_AND_ROADS = 2  # before, yards were areas, and there was no equipment.csv
ENGINE_HOURS_ARE_LIMITED = 3  # before, standby engines ran through all curtailment
CASH_WHEN_PAID = 3  # before, all was paid as it went live, and there was no programme.csv
RENEWALS_ARE_COUNTED = 3  # before, there was no renewal.csv

# The bill's item for those spares.
SPARE_LINK = re.compile(r"spare link, (?P<medium>.+), (?P<length_m>\d+(?:\.\d+)?) m")

# The edition from which each later table is written. In an older plan it reads as empty.
LATER_TABLES = {
    "trays": TRAYS_ARE_COUNTED,
    "switching": BUSES_ARE_SECTIONED,
    "equipment": BLOCKS_AND_ROADS,
    "programme": CASH_WHEN_PAID,
    "renewal": RENEWALS_ARE_COUNTED,
}
