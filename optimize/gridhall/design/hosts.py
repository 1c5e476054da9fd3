"""A host is all that several clusters share on a site, for one family of designs in each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gridhall.design.buildings import Buildings
from gridhall.design.campus import CampusDesign, campus_designs
from gridhall.design.family import Family
from gridhall.design.option import Option
from gridhall.design.racks import Part
from gridhall.design.site_brief import engines, site_brief
from gridhall.design.site_works import SiteWorks
from gridhall.design.sites import SiteData
from gridhall.design.tenants import SharedSite, with_tenancy
from gridhall.engineering.loads import Load
from gridhall.geometry.site.block import Envelope
from gridhall.geometry.site.districts import Claim, divisions

CLAIM_M2_PER_KW = 0.8  # a rough figure, which only shares out the land


@dataclass(frozen=True, eq=False)
class Host:
    option: Option  # it has no rack. Its cluster is the first family, at whose rates the contract is priced
    tenants: tuple[SiteData, ...]
    families: tuple[Family, ...]
    buildings: Buildings

    @property
    def plainest(self) -> list[Option]:
        """For each cluster, an option that stands for its whole family."""
        return [plainest(tenant, family) for tenant, family in zip(self.tenants, self.families, strict=True)]

    def with_tenancies(self, key: str, each: Sequence[object]) -> "Host":
        tenants = (with_tenancy(tenant, **{key: own}) for tenant, own in zip(self.tenants, each, strict=True))
        return replace(self, tenants=tuple(tenants))

    def divided(self) -> list["Host"]:
        """One for each way to divide the parcel."""
        option, site = self.option, self.option.site
        if site.is_colo:
            return [self]
        if not (brief := site_brief(option, Envelope(0, 0, 0), 0)):
            return []
        claims = tuple(
            Claim(CLAIM_M2_PER_KW * family.compute_kw, tuple(hall.footprint for hall in tenant.site.halls))
            for tenant, family in zip(self.tenants, self.families, strict=True)
        )
        with_gas = self.with_tenancies("engines", [engines(option), *[None] * len(self.tenants[1:])])
        found = []
        for districts in divisions(brief, site.parcel, claims, site.build_halls):
            net = districts[0].common
            buildings = replace(self.buildings, layout=net.layout, works=SiteWorks(option, net, 0))
            found.append(replace(with_gas.with_tenancies("district", districts), buildings=buildings))
        return found


def plainest(tenant: SiteData, family: Family) -> Option:
    return Option(tenant, family, CampusDesign(tenant, family, "none"), family.core_sizes[0])


def hosts(shared: SharedSite, families: Sequence[Family]) -> Iterator[Host]:
    """One for each supply level and size of gas engine."""
    least_kw, most_kw = 0.0, 0.0
    for option, family in zip(map(plainest, shared.tenants, families), families, strict=True):
        least_kw += option.meter.peak_kw(option.campus.least_load)
        most_kw += option.meter.peak_kw(family.variants.most_load + option.installed)
    for campus in campus_designs(shared.campus, families[0], tuple(families), (least_kw, most_kw)):
        buildings = Buildings(None, Load(), opening=Part(shared.campus.fibre))
        yield Host(Option(shared.campus, families[0], campus), shared.tenants, tuple(families), buildings)
