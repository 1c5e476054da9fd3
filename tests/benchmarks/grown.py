"""`us-100k` made larger in one way at a time, in a scratch folder."""

import json
import random
import shutil

import pandas as pd

from gridhall.study.months import month_number, month_text

TIMES = 10
LARGER_HALLS = ("--set", "hall.length_m=190", "--set", "hall.width_m=126.4")  # against 60 by 40 m
TWO_GENERATIONS = (
    '--set=demand=[{total_gpus=50000, by="2030-01", racks=["gb300-nvl72"]}, '
    '{total_gpus=150000, by="2031-01", racks=["vera-rubin-nvl72"]}]',
    '--set=choices.racks=["gb300-nvl72", "vera-rubin-nvl72"]',
    "--set=workload.reference_gpu=gb300",
)


def _copy(study, folder):
    folder.mkdir()
    for path in study.parent.iterdir():
        shutil.copyfile(path, folder / path.name)
    return folder / study.name


def more_sites(study, scratch):
    """Each copy has prices and dates of its own, so that none can share another's result."""
    study, chance = _copy(study, scratch / "sites"), random.Random(0)
    layer, feeds = json.loads(study.with_name("sites.geojson").read_bytes()), pd.read_csv(study.with_name("feeds.csv"))
    features, rows = [], []
    for feature in layer["features"]:
        cells = feature["properties"]
        for copy in range(TIMES):
            name, months = f"{cells['site']} {copy}", chance.randint(-2, 4)
            usd = round(cells["energy_usd_per_mwh"] * chance.uniform(0.9, 1.1), 2)
            features.append(feature | {"properties": cells | {"site": name, "energy_usd_per_mwh": usd}})
            own = feeds[feeds.site == cells["site"]]
            rows.append(own.assign(site=name, ready=[month_text(month_number(text) + months) for text in own.ready]))
    study.with_name("sites.geojson").write_text(json.dumps(layer | {"features": features}))
    pd.concat(rows).to_csv(study.with_name("feeds.csv"), index=False)
    return study


def more_feed_steps(study, scratch):
    """Each feed's two steps become twenty, a month apart from its first date, with the same size and price in all."""
    study, rows = _copy(study, scratch / "steps"), []
    for _, steps in pd.read_csv(study.with_name("feeds.csv")).groupby(["site", "feed"]):
        count, first = TIMES * len(steps), steps.iloc[0]
        for step in range(count):
            cells = {
                "total_mw": steps.total_mw.max() * (step + 1) / count,
                "ready": month_text(month_number(first.ready) + step),
                "connection_usd": steps.connection_usd.sum() / count,
            }
            rows.append(first.to_dict() | cells)
    pd.DataFrame(rows).to_csv(study.with_name("feeds.csv"), index=False)
    return study


def scenarios(count):
    """Equally likely, each with a slip and prices of its own."""
    chance = random.Random(0)
    each = (
        f'{{name="s{number}", probability={1 / count}, slip_months={chance.choice((0, 3, 6, 12))}, '
        f"energy_price_factor={chance.uniform(0.8, 1.4):.2f}}}"
        for number in range(count)
    )
    return f"--set=scenario=[{', '.join(each)}]"


def price_sweep(study, scratch):
    """5 x 5 x 4 runs, over which the winner changes."""
    sweep = _copy(study, scratch / "sweep").with_name("sweep.toml")
    sweep.write_text(
        'format = 1\nstudy = "study.toml"\n[vary]\n'
        "'site.\"Polk IA\".energy_usd_per_mwh' = [55, 65, 75, 85, 95]\n"
        "'site.\"Douglas NE\".energy_usd_per_mwh' = [55, 65, 75, 85, 95]\n"
        '"late.rent_usd_per_gpu_hour" = [3, 4, 5, 6]\n'
    )
    return sweep
