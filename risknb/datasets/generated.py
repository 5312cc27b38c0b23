"""Generated inventories, for teaching and testing. They describe no real structures."""

import numpy as np
import pandas as pd

from risknb.core.checks import as_whole
from risknb.core.columns import ORIGIN
from risknb.core.seeds import RandomState, seed_from
from risknb.io.nbi import codes
from risknb.io.nbi.columns import with_nbi_meanings

# Share, material, road class, typical year, typical daily traffic and detour, mean extra cells.
_FAMILIES = (
    (0.30, "Concrete continuous", "Rural interstate", 1966, 14_000, 3, 2.0),
    (0.22, "Concrete", "Rural major collector", 1955, 900, 25, 1.2),
    (0.26, "Concrete continuous", "Urban minor arterial", 1998, 7_000, 2, 2.5),
    (0.14, "Steel", "Rural local", 1978, 120, 40, 0.8),
    (0.08, "Concrete", "Urban freeway", 1992, 60_000, 2, 3.0),
)


def culvert_inventory(size: int = 3000, random_state: RandomState = 0) -> pd.DataFrame:
    """A generated inventory of road culverts, with some of the columns of `read_nbi`.

    Like a real one, it has skewed traffic, few culverts in poor condition, and some gaps.
    """
    size = as_whole(size, "size", 1)
    random = np.random.default_rng(seed_from(random_state))
    families = pd.DataFrame(_FAMILIES)
    drawn = families.iloc[random.choice(len(families), size, p=families[0])]
    _, material, road_class, year, traffic, detour, cells = (drawn[at].to_numpy() for at in drawn)
    year_built = np.clip(random.normal(year, 11), 1915, 2022).round()
    spans = 1 + random.poisson(cells)
    wear = (2022 - year_built) / 55 + 0.7 * (material == "Steel") + random.gumbel(0, 0.42, size)
    ratings = np.clip(7.9 - wear, 2, 9).round().astype(int)
    detour_km = np.ceil(random.lognormal(np.log(detour), 0.6)).clip(max=150)
    table = pd.DataFrame(
        {
            "is_culvert": True,
            "year_built": year_built,
            "length_m": (6.1 + spans * random.lognormal(0.6, 0.45, size)).round(1),
            "spans": spans,
            "adt": np.ceil(random.lognormal(np.log(traffic), 0.7)),
            "detour_km": np.where(random.random(size) < 0.01, np.nan, detour_km),
            "material": pd.Categorical(material),
            "road_class": pd.Categorical(road_class),
            "culvert_rating": pd.Categorical.from_codes(
                ratings, pd.Index(codes.RATING.values()), ordered=True
            ),
            "lowest_rating": ratings,
        },
        index=pd.Index(
            [f"GEN-{number:05}" for number in range(1, size + 1)], name="structure_number"
        ),
    )
    table.attrs[ORIGIN] = "generated data"
    return with_nbi_meanings(table)
