"""Cooling systems, coolant units and outdoor plant."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gridhall.equipment.entry import Count, Entry, Frozen, NonNegative, Positive, Share

Celsius = Annotated[float, Field(ge=-60, le=60)]
WaterCelsius = Annotated[float, Field(ge=5, le=70)]
Kelvin = Annotated[float, Field(ge=0, le=40)]
Rise = Annotated[float, Field(ge=1, le=40)]
Capacity = Annotated[float, Field(ge=1, le=1e6)]
Fraction = Annotated[float, Field(ge=0.01, le=1)]


class Cooling(Entry):
    """A way to cool a campus: how heat leaves a compute rack, and how it leaves the site."""

    method: Literal["room-air", "rear-door", "cold-plate", "immersion"]
    fitting: str | None = None  # the door or tank; with cold plates, a door for the heat that room air cannot take
    coolant_c: WaterCelsius = 22  # supply to the racks; cold plates get no more than the rack's max_coolant_c
    rejector: str
    chiller: str


class Fitting(Entry):
    """A rear door or an immersion tank, one for each compute rack."""

    max_kw: Positive
    capture_share: Fraction  # of the heat that the servers would give to air
    rise_k: Rise
    fan_kw_per_kw: Share
    min_width_m: NonNegative
    added_depth_m: NonNegative
    added_mass_kg: NonNegative
    price_usd: NonNegative


class Cdu(Entry):
    heat_kw: Capacity
    approach_k: Rise  # at which it moves heat_kw
    flow_l_per_min: Capacity
    width_m: Positive
    depth_m: Positive
    mass_kg: Positive
    rated_kw: NonNegative
    price_usd: NonNegative


class CoolingMachine(Entry):
    """The largest frame of a range. Smaller ones are priced by `CoolingRules.size_exponent`."""

    heat_kw: Capacity
    price_usd: NonNegative
    yard_m2: NonNegative = 0  # with its clearances


class Rejector(CoolingMachine):
    evaporative: bool  # works from the wet bulb, and uses water
    approach_k: Rise  # leaving water above the air, at full load and full fan speed
    fan_kw_per_kw: Share
    min_fan_speed: Fraction
    air_kj_per_kg: Annotated[float, Field(ge=5, le=200)] = 55  # enthalpy that a tower adds to its air
    cycles: Annotated[float, Field(ge=1.1, le=100)] = 3  # of concentration, which set a tower's blowdown


class Chiller(CoolingMachine):
    water_cooled: bool  # gives its heat to the rejector
    carnot_share: Annotated[float, Field(ge=0.1, le=1)]
    evaporator_k: Kelvin  # refrigerant below the leaving water
    condenser_k: Kelvin  # refrigerant above the entering air or water
    max_cop: Annotated[float, Field(ge=1, le=50)]
    rated_entering_c: Celsius
    derating_per_k: Annotated[float, Field(ge=0, le=0.02)]  # above rated_entering_c


class AirHandler(CoolingMachine):
    water_c: WaterCelsius
    fan_kw_per_kw: Share


class CoolingRules(Entry):
    coolant_kj_per_l_k: Positive
    water_kj_per_l_k: Positive
    cold_plate_rise_k: Rise  # at the rack's warmest supply; cooler supply keeps the same return
    cdu_approach_k: Rise
    water_rise_k: Rise
    pump_kw_per_kw: Share
    house_share: Share  # of IT load: lights, offices and controls
    units_per_spare: Count
    size_exponent: Annotated[float, Field(ge=0.1, le=1)]
    connection_usd: NonNegative  # for each machine: plinth, valves and power
    rack_pipework_usd: NonNegative
    pipework_usd_per_kw: NonNegative
    # With `power.maintainable`: the valves and further pipe that make a ring main, and a pump as large as one step.
    ring_usd_per_kw: NonNegative = 75
    rack_ring_usd: NonNegative = 2000
    pump_usd_per_kw: NonNegative = 30
    typical_hall_mw: Positive = 40  # of IT load: machines and house blocks are sized to suit it, or a smaller campus


class AssumedYear(Entry):
    """The weather of a site that has no file."""

    mean_c: Celsius
    season_k: Kelvin  # these two are amplitudes
    day_k: Kelvin
    dew_point_depression_k: Kelvin  # below the day's mean
    hottest_c: Celsius
    hottest_dew_point_c: Celsius
    pressure_pa: Annotated[float, Field(ge=50_000, le=110_000)]


class CoolingCatalog(Frozen):
    cooling: dict[str, Cooling]
    fittings: dict[str, Fitting]
    cdus: dict[str, Cdu]
    rejectors: dict[str, Rejector]
    chillers: dict[str, Chiller]
    air_handlers: dict[str, AirHandler]
    cooling_rules: dict[str, CoolingRules]
    assumed_year: dict[str, AssumedYear]

    @model_validator(mode="after")
    def _cooling_names_its_parts(self) -> Self:
        for name, system in self.cooling.items():
            parts = {"rejector": list(self.rejectors), "chiller": list(self.chillers)}
            if system.fitting is not None or system.method in ("rear-door", "immersion"):
                parts["fitting"] = list(self.fittings)
            for key, known in parts.items():
                if getattr(system, key) not in known:
                    raise ValueError(f"cooling.{name}.{key} must be one of {', '.join(known)}")
        return self
