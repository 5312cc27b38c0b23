"""The columns of a table of bridges, with the English and Italian spellings of their values.

The values and the limits of the bins are after the Italian guidelines (see `guidelines`). The
groups, and the types of obstacle, are the categories of Principi et al. (2024), Table 2.
"""

from collections.abc import Hashable

from risknb.attention.variables import OTHER, Variable
from risknb.core.errors import unknown
from risknb.core.meanings.names import key_of

FIRST_YEAR = 1000
"""A year has four digits: 65 is far more often 1965 than Roman."""

_LEVELS = {
    "Low": "Low | L | basso | bassa",
    "Medium-Low": "Medium-Low | ML | medio-basso | medio-bassa",
    "Medium": "Medium | M | medio | media",
    "Medium-High": "Medium-High | MH | medio-alto | medio-alta",
    "High": "High | H | alto | alta",
}
_THIRDS = {
    "low": "Low | basso | bassa",
    "medium": "Medium | medio | media",
    "high": "High | alto | alta",
}
_NO_YES = {"no": "No | n | false | 0 | assenti", "yes": "Yes | y | sì | true | 1 | presenti"}

_MASSES = {
    "E": "E, up to 3.5 t | class E | classe E | ≤3.5 t | 3.5 t",
    "D": "D, up to 8 t | class D | classe D | ≤8 t | 8 t",
    "C": "C, up to 26 t | class C | classe C | ≤26 t | 26 t",
    "B": "B, up to 44 t | class B | classe B | ≤44 t | 44 t",
    "A": "A, 60 t | class A | classe A | 60 t | ≤60 t",
}
_PERIODS = {
    "pre1945": "Up to 1945 | ≤1945 | <1945 | before 1945 | ante 1945 | prima del 1945",
    "1945to1980": "1945 to 1980 | 1945-1980 | dal 1945 al 1980",
    "post1980": "From 1980 | ≥1980 | >1980 | after 1980 | dopo il 1980",
}
_SCHEMES = {
    "simply_supported_girder": "Simply supported girder | supported beams | supported beam"
    " | simply supported beams | travate appoggiate | travata appoggiata | travi appoggiate"
    " | trave appoggiata",
    "continuous_girder_or_frame": "Continuous girder or frame | continuous beams | frame"
    " | continuous girder | travate continue | travata continua | travi continue | telaio",
    "massive_arch": "Massive arch | arco massiccio",
    "slender_arch": "Slender arch | arco sottile",
    "gerber_or_cantilever_with_drop_in": "Gerber, or cantilever with a drop-in span | gerber"
    " | gerber beams | travate gerber | travi gerber",
    "simply_supported_slab": "Simply supported slab | soletta appoggiata",
    "fixed_slab": "Fixed slab | soletta incastrata",
    OTHER: "Other | altro | altra | truss | suspension | cable-stayed | movable | reticolare"
    " | strallato | sospeso",
}
_COARSE_SCHEMES = {
    "arch": ("Arch | arc | arco | ad arco", ("massive_arch", "slender_arch")),
    "slab": ("Slab | soletta | solettone", ("simply_supported_slab", "fixed_slab")),
}
_MATERIALS = {
    "rc": "Reinforced concrete | c.a. | cemento armato | calcestruzzo armato",
    "prestressed_rc": "Prestressed concrete | prestressed reinforced concrete | PRC | c.a.p."
    " | cemento armato precompresso | calcestruzzo armato precompresso",
    "steel": "Steel | acciaio",
    "historic_metal": "Historic metal | metallo | metallo storico",
    "timber": "Timber | wood | legno",
    "composite": "Composite | steel-concrete | misto | mista | acciaio-calcestruzzo",
    "masonry": "Masonry | muratura",
    OTHER: "Other | altro | altra",
}
_OBSTACLES = {
    "river": "River | waterway | fiume | corso d'acqua | torrente",
    "primary_road": "Primary road | primary road network | viabilità principale"
    " | viabilità primaria | strada principale",
    "secondary_road": "Secondary road | secondary road network | viabilità secondaria"
    " | strada secondaria",
    "natural": "Natural discontinuity | discontinuità naturale | discontinuità orografica",
    "railway": "Railway | railroad | ferrovia",
    "built_up": "Built-up area | zona edificata | zona urbanizzata | area urbanizzata"
    " | centro abitato",
    "ditch": "Ditch | fosso",
}
_LONGEST = {
    "le5": "Up to 5 m",
    "5to15": "5 to 15 m",
    "15to25": "15 to 25 m",
    "ge25": "25 m or more",
}
_MEAN = {"le20": "Up to 20 m", "20to50": "20 to 50 m", "gt50": "Over 50 m"}
_CODES = {code: f"Class {code} | classe {code}" for code in "ABC"}

CLASS = Variable("attention", "Class of Attention", _LEVELS)
VARIABLES = {
    variable.name: variable
    for variable in (
        Variable("length_m", "Total length", unit="m"),
        Variable("max_span_m", "Longest span", _LONGEST, "m", ("<=5", "<15", "<25")),
        Variable("mean_span_m", "Mean span", _MEAN, "m", ("<=20", "<=50")),
        Variable("spans", "Number of spans", least=1),
        Variable("more_than_3_spans", "More than 3 spans", _NO_YES),
        Variable("adt", "Traffic", _THIRDS, "vehicles a day", ("<=10000", "<25000")),
        Variable("truck_frequency", "Trucks", _THIRDS, "a day in a lane", ("<=300", "<700")),
        Variable("mass_class", "Allowed mass", _MASSES, "t", ("<=3.5", "<=8", "<=26", "<=44")),
        Variable("scheme", "Static scheme", _SCHEMES, groups=_COARSE_SCHEMES),
        Variable("material", "Deck material", _MATERIALS),
        Variable("year_built", "Year built", least=FIRST_YEAR, is_year=True),
        Variable("year_rebuilt", "Year rebuilt", is_year=True),
        Variable(
            "period", "Period", _PERIODS, limits=("<=1945", "<1980"), least=FIRST_YEAR, is_year=True
        ),
        Variable("code_class", "Design code", _CODES),
        Variable("obstacle", "Obstacle", _OBSTACLES),
        Variable("crossed_entity", "Importance of what it crosses", _THIRDS),
        Variable("alternatives", "Alternative route", _NO_YES),
        Variable("salts", "De-icing salts", _NO_YES),
        Variable("frequent_people", "Often crowded", _NO_YES),
        Variable("defect_level", "Defect level", _LEVELS),
    )
}

DEFAULTS = {"salts": "no", "frequent_people": "no"}
"""What an absent column is taken to hold."""

SOURCES = {
    "mean_span_m": ("length_m", "spans"),
    "more_than_3_spans": ("spans",),
    "period": ("year_built",),
    "crossed_entity": ("obstacle",),
}
"""The columns from which an input is derived, where it is not given."""

IMPORTANCE = {
    "river": "medium",
    "primary_road": "high",
    "secondary_road": "medium",
    "natural": "low",
    "railway": "high",
    "built_up": "high",
    "ditch": "low",
}
"""The crossed entity of each obstacle. It is model-labelled: the guidelines' list was not seen."""

_BY_KEY = {key_of(name): name for name in VARIABLES}


def feature_of(name: Hashable) -> str | None:
    """The feature that a name spells, whatever its case, spaces and underscores, or None.

    >>> feature_of("Defect level"), feature_of("Road")
    ('defect_level', None)
    """
    return _BY_KEY.get(key_of(name))


def feature_named(name: Hashable) -> str:
    """The feature that a name spells. It is an error if it spells none."""
    if (feature := feature_of(name)) is None:
        raise unknown("feature", name, VARIABLES)
    return feature
