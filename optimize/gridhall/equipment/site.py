"""The ground that machines take, and the rules and prices of buildings and site works."""

from typing import Annotated

from pydantic import Field

from gridhall.equipment.entry import Count, Entry, Frozen, NonNegative, Positive, Share

Metres = Annotated[float, Field(ge=0.1, le=1000)]
Gap = Annotated[float, Field(ge=0, le=1000)]


class Footprint(Entry):
    """A machine of one rating. Each side of another follows a power of the ratio of their ratings."""

    rating: Positive
    unit: str
    width_m: Metres
    depth_m: Metres
    height_m: Metres
    clear_m: Gap  # to the next machine
    width_exponent: Share = 0.5
    depth_exponent: Share = 0.15
    sound_dba: Annotated[float, Field(ge=0, le=160)] = 0  # sound power at full load; 0: not counted

    def size_m(self, rating: float) -> tuple[float, float]:
        scale = rating / self.rating
        return round(self.width_m * scale**self.width_exponent, 2), round(self.depth_m * scale**self.depth_exponent, 2)


class BlockRules(Entry):
    """A hall with all that serves it."""

    hall_sizes_m: Annotated[tuple[tuple[Metres, Metres], ...], Field(min_length=1)]  # where a study gives none
    spare_floor_share: Share  # of a hall that is sized to its racks
    corridor_m: Gap
    support_share: Share  # of the hall's length, for the dock, stores and staging at its end
    least_support_m: Metres
    dock_m: Metres
    longest_line_up_m: Metres  # a longer one in an electrical room is folded into rows
    one_side_bays: Count  # so few stand along one wall
    verge_m: Metres  # between a block and its road
    feeder_rise_m: Gap  # up from a board, and down to a busway
    max_feeder_m: Metres  # from a hall to its generators and transformers
    engine_to_wall_m: Gap
    height_m: Metres


class SiteRules(Entry):
    least_road_m: Metres
    hose_m: Metres  # from a road to any outer wall
    dead_end_m: Metres
    battery_gap_m: Gap  # from buildings and the boundary
    battery_hours: Positive  # a container's energy over its power
    buffer_m: Gap  # left between the campus and the boundary, where the parcel has it to spare
    pond_share: Share  # of all that is paved or built on
    laydown_share: Share  # of a block's plot
    office_m2: Positive
    office_m2_per_it_mw: NonNegative
    parking_m2: Positive
    parking_m2_per_it_mw: NonNegative
    yard_m: Metres  # the side of a plot for gas engines or batteries, where no block sets its size
    line_bays: Count  # of a substation, besides its transformers' own
    air_dba_per_km: NonNegative
    road_usd_per_m2: NonNegative
    parking_usd_per_m2: NonNegative
    pond_usd_per_m2: NonNegative
    office_usd_per_m2: NonNegative
    fence_usd_per_m: NonNegative
    trench_usd_per_m: NonNegative  # with the first duct of a bank


class SiteCatalog(Frozen):
    """Empty in a plan of the first edition."""

    footprints: dict[str, Footprint] = {}
    block_rules: dict[str, BlockRules] = {}
    site_rules: dict[str, SiteRules] = {}
