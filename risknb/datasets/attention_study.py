"""A generated inventory of road bridges. It describes no real structure and no real place."""

from typing import Any

import numpy as np
import pandas as pd

from risknb.attention.classes import as_classes
from risknb.core.checks import as_share, as_whole
from risknb.core.columns import ORIGIN
from risknb.core.seeds import RandomState, seed_from

_GIRDER, _FRAME = "simply_supported_girder", "continuous_girder_or_frame"

# Share, scheme, material, typical year, longest span and further spans, and extra wear.
_FAMILIES = (
    (0.29, _GIRDER, "prestressed_rc", 1979, 24, 2.2, 0.1),
    (0.17, _GIRDER, "rc", 1958, 12, 0.9, 0.4),
    (0.06, _GIRDER, "composite", 1992, 32, 1.5, 0.0),
    (0.07, _FRAME, "prestressed_rc", 1995, 40, 4.0, -0.3),
    (0.03, _FRAME, "steel", 1985, 45, 2.0, 0.2),
    (0.11, "massive_arch", "masonry", 1915, 7, 0.5, -1.2),
    (0.03, "slender_arch", "rc", 1948, 28, 0.6, 0.2),
    (0.12, "simply_supported_slab", "rc", 1970, 5, 0.1, 0.0),
    (0.06, "fixed_slab", "rc", 1988, 5, 0.1, -0.3),
    (0.03, "gerber_or_cantilever_with_drop_in", "rc", 1962, 26, 3.0, 0.9),
    (0.03, "other", "steel", 1965, 50, 0.8, 0.4),
)
_OBSTACLES = {
    "river": 0.36, "secondary_road": 0.2, "natural": 0.14, "primary_road": 0.1, "railway": 0.06,
    "built_up": 0.04, "ditch": 0.1,
}  # fmt: skip
_ROADS = 14


def inspected_bridges(
    size: int = 2000, random_state: RandomState = 0, *, share_inspected: float = 1
) -> pd.DataFrame:
    """A generated inventory for `risknb.attention`, in the ranges of Principi et al. (2024).

    It has the paper's twelve features (with `year_built` for the period), a `defect_level`, and
    coordinates along invented roads. Wear follows age, traffic and the kind of bridge, with some
    left to chance. About 3% have a scheme that the rules do not cover. To use real bridges
    instead: `risknb.attention.from_nbi(risknb.datasets.nbi("VT"))`.

    The defect level is known for `share_inspected` of the bridges, drawn at random.

    >>> inspected_bridges(3).attrs
    {'risknb_origin': 'generated data'}
    """
    size = as_whole(size, "size", 1)
    share = as_share(share_inspected, "share_inspected")
    random = np.random.default_rng(seed_from(random_state))
    families = pd.DataFrame(_FAMILIES)
    drawn = families.iloc[random.choice(len(families), size, p=families[0])]
    _, scheme, material, year, span, further, wear = (drawn[at].to_numpy() for at in drawn)
    year = random.normal(year, 13).clip(1860, 2020).round().astype(int)
    longest = random.lognormal(np.log(span), 0.42).clip(1, 167).round(1)
    spans = 1 + random.poisson(further * random.lognormal(-0.4, 0.9, size))
    spans = np.minimum(spans, np.minimum(56, 1943 // longest)).astype(int)
    length = longest * (1 + (spans - 1) * random.uniform(0.7, 1, size))

    road = random.integers(_ROADS, size=size)
    busy = np.geomspace(700, 30_000, _ROADS)[road]
    adt = random.lognormal(np.log(busy), 0.45).clip(max=70_199).round()
    trucks = (adt * random.beta(4, 70, size)).clip(max=4158).round()
    wear = wear + (2020 - year) / 32 + trucks / 2500 + random.gumbel(0, 0.33, size)
    is_posted = random.random(size) < 0.45 * (year < 1965) * (busy < 8000) + 0.03
    obstacle = random.choice(list(_OBSTACLES), size, p=list(_OBSTACLES.values()))
    designed = year - random.integers(0, 8, size)
    labels = {
        "mass_class": np.where(
            is_posted, random.choice([*"BCDE"], size, p=[0.4, 0.3, 0.2, 0.1]), "A"
        ),
        "scheme": scheme,
        "material": material,
        "code_class": np.array([*"ABC"])[np.digitize(designed, [1952, 1990])],
        "obstacle": np.where((longest < 5) & (obstacle != "river"), "ditch", obstacle),
        "alternatives": np.where(random.random(size) < 0.5 + road / 40, "yes", "no"),
    }
    table = pd.DataFrame(
        {
            "length_m": length.round(1),
            "max_span_m": longest,
            "spans": spans,
            "adt": adt,
            "year_built": year,
            "truck_frequency": trucks,
            **{name: pd.Categorical(values) for name, values in labels.items()},
            "defect_level": as_classes(np.digitize(wear, [0.7, 1.6, 2.5, 3.4])),
            **_along_roads(road, random),
        },
        index=pd.Index([f"GEN-{number:05}" for number in range(1, size + 1)], name="bridge"),
    )
    table["defect_level"] = table["defect_level"].where(
        random.permutation(size) < round(size * share)
    )
    table.attrs[ORIGIN] = "generated data"
    return table


def _along_roads(road: Any, random: np.random.Generator) -> dict[str, Any]:
    """Points on winding lines across a square of about 100 km, at central Italy's latitude."""
    starts = np.exp(2j * np.pi * random.random(_ROADS)) * random.uniform(0.3, 0.5, _ROADS)
    ends = -starts * np.exp(1j * random.uniform(-1.3, 1.3, _ROADS))
    along = random.random(len(road))
    bends = 0.035 * np.sin(along * random.uniform(5, 14, _ROADS)[road] + road)
    points = starts[road] + (ends - starts)[road] * (along + 1j * bends)
    return {
        "latitude": (43 + points.imag).round(5),
        "longitude": (12.5 + points.real / np.cos(np.radians(43))).round(5),
    }
