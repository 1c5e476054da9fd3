"""A utility feed and its steps, with the columns that fill them."""

from typing import Annotated, Any

from pydantic import Field, computed_field, model_validator

from gridhall.equipment.entry import Frozen, NonNegative, Share
from gridhall.study.columns import NEVER, Column, Need
from gridhall.study.months import Month


class FeedStep(Frozen):
    total_mw: Annotated[
        NonNegative | None, Column("the whole capacity from `ready` on; it never falls", "MW", (0.5, 10_000))
    ]
    ready: Annotated[Month, Column("the month from which the step delivers", kind="date")]
    connection_usd: Annotated[
        NonNegative,
        Column(
            "the cost of this step alone",
            "$",
            (10_000, 1e10),
            Need("on a first step, with a grid layer"),
            plain=("interconnection", "grid connection"),
            takes=("CIAC", "contribution in aid of construction", "network upgrades", "line extension"),
        ),
    ] = 0
    curtailed_hours_per_year: Annotated[
        float, Field(ge=0, le=8760), Column("in which the utility may cut this step", "h/year", (1, 8760))
    ] = 0


class Feed(Frozen):
    name: Annotated[str, Column("its name", kind="name", name="feed")]
    substation: Annotated[
        str, Column("feeds that name none share one", need=NEVER, if_absent="one for all", kind="name")
    ] = ""
    outages_per_year: Annotated[float, Field(ge=0, le=365), Column("how often it fails", "/year", (0.001, 50))] = 1.956
    min_billed_share: Annotated[
        Share,
        Column(
            "demand is billed on at least this share of the connected `total_mw`",
            "share",
            need=NEVER,
            plain=("minimum take", "min take", "minimum billed", "minimum billing demand"),
            takes=("take or pay", "minimum demand", "minimum bill", "ratchet"),
        ),
    ] = 0
    steps: tuple[FeedStep, ...]  # by date; capacity never falls

    @model_validator(mode="before")
    @classmethod
    def _curtailment_by_step(cls, stored: Any) -> Any:
        """A plan of edition 1 or 2 holds only the figure for the whole feed."""
        if not isinstance(stored, dict) or (key := "curtailed_hours_per_year") not in stored:
            return stored
        given = (
            step.model_dump(exclude_unset=True) if isinstance(step, FeedStep) else step for step in stored["steps"]
        )
        steps = [{key: stored[key], **step} for step in given]
        return {name: value for name, value in stored.items() if name != key} | {"steps": steps}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def curtailed_hours_per_year(self) -> float:
        return max(step.curtailed_hours_per_year for step in self.steps)
