"""The input tables, each with the columns of the models that its rows fill."""

from gridhall.study.columns import Column, columns_of
from gridhall.study.contracts import PricePoint
from gridhall.study.feeds import Feed, FeedStep
from gridhall.study.halls import HallDrawing, InstalledRack, ListedHall
from gridhall.study.series import TracePoint
from gridhall.study.sites import Site
from gridhall.study.terms import Term

_SITE = Column("a site of the sites table", has_default=False, kind="name", name="site")
_HALL = Column("a listed hall of that site", has_default=False, kind="name", name="hall")

SERIES = ("prices", "trace")  # tables whose rows are moments, and take no defaults
TABLES: dict[str, dict[str, Column]] = {
    table: {column.name: column for column in (*keys, *(c for model in models for c in columns_of(model).values()))}
    for table, keys, models in (
        ("sites", [], [Site]),
        ("feeds", [_SITE], [Feed, FeedStep]),
        ("halls", [_SITE], [ListedHall, HallDrawing]),
        ("installed", [_SITE, _HALL], [InstalledRack]),
        ("terms", [_SITE], [Term]),
        ("prices", [], [PricePoint]),
        ("trace", [], [TracePoint]),
    )
}
