"""Networks to and from pgmpy, and through it BIF, XMLBIF and NET files."""

import re
import unicodedata
import warnings
from collections.abc import Hashable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from risknb.bayes.network import Network
from risknb.core.checks import as_choice
from risknb.core.columns import Floats
from risknb.core.errors import FileError, InputError, RisknbError
from risknb.core.wording import listing
from risknb.io.files import PathLike, as_path, read_bytes, write_atomically

_FORMATS = {".bif": "BIF", ".xmlbif": "XMLBIF", ".xml": "XMLBIF", ".net": "NET"}
_PLAIN = re.compile(r"[A-Za-z0-9_]+")
_BLOCK_END = re.compile(r"\}(?=\s*(?:variable\b|probability\b|/[/*]|\Z))")
_NET_TEXT_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|%[^\r\n]*')
_SIGNS = {"≤": "up to ", "≥": "from ", "<": "below ", ">": "above ", "–": " to ", "−": "minus "}


def from_pgmpy(model: Any) -> Network:
    """The network of a pgmpy `DiscreteBayesianNetwork`."""
    if not hasattr(model, "get_cpds"):
        raise InputError(
            f"A network was expected, risknb's or pgmpy's, not a {type(model).__name__}."
        )
    cpds = {cpd.variable: cpd for cpd in model.get_cpds() if hasattr(cpd, "state_names")}
    if lacking := [name for name in model.nodes() if name not in cpds]:
        raise InputError(f"The model has no table for {listing(lacking)}. Fit it, or add them.")
    states = {name: list(cpds[name].state_names[name]) for name in model.nodes()}
    parents, tables = {name: cpd.variables[1:] for name, cpd in cpds.items()}, {}
    for name, cpd in cpds.items():
        if {*parents[name]} != {*model.predecessors(name)} or any(
            {*cpd.state_names[each]} != {*states[each]} for each in parents[name]
        ):
            raise InputError(f"The table of {name!r} does not fit its parents. Try check_model().")
        # Each table has its own order of its parents' states.
        picks = [[cpd.state_names[each].index(s) for s in states[each]] for each in cpd.variables]
        tables[name] = np.moveaxis(np.asarray(cpd.values)[np.ix_(*picks)], 0, -1)
    return Network(states, parents, tables)


def to_pgmpy(network: Network) -> Any:
    """The network as a pgmpy `DiscreteBayesianNetwork`."""
    with warnings.catch_warnings(action="ignore"):  # Importing it warns of its own future.
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(network.variables)
    model.add_edges_from(network.arcs)
    for name in network.variables:
        states = {each: list(network.states(each)) for each in (name, *network.parents(name))}
        own, *given = map(len, states.values())
        values = _values(network, name).reshape(-1, own).T
        model.add_cpds(TabularCPD(name, own, values, list(states)[1:], given, states))
    return model


def read_network(path: PathLike) -> Network:
    """The network in a file, by its ending."""
    file = as_path(path)
    kind = _format(file.with_suffix("") if file.suffix.lower() == ".gz" else file)
    data = read_bytes(file)
    try:
        return _parsed(data.decode("utf-8-sig"), kind)
    except RisknbError as error:
        raise FileError(f"{file} is not a valid network. {error}") from error
    except Exception as error:  # pgmpy's readers raise whatever a malformed file leads to.
        raise FileError(f"{file} cannot be read as {kind} in UTF-8: {error!r}.") from error


def write_network(network: Network, path: PathLike, rename: bool) -> Path:
    """Write a file, once it is known to read back as the same network."""
    kind = _format(as_path(path))
    if rename:
        network = _renamed(network)
    names = [*network.variables, *(s for name in network.variables for s in network.states(name))]
    if unfit := [n for n in names if not (isinstance(n, str) and _PLAIN.fullmatch(n))]:
        raise InputError(
            f"{kind} holds only names of letters, digits and underscores, as text, so not "
            f"{listing(dict.fromkeys(unfit), 3)}. Pass rename=True to respell them, or use save(), "
            "which keeps everything."
        )
    writer = getattr(_readwrite(), f"{kind}Writer")(to_pgmpy(network))
    if kind == "NET":  # pgmpy's own keeps 8 decimals, which would make a rare state impossible.
        writer.net_cpd = lambda name: _nested(np.moveaxis(writer.tables[name], 0, -1))
    text = str(writer)
    try:
        is_whole = _is_same(_parsed(text, kind), network)
    except Exception:  # noqa: BLE001  As above.
        is_whole = False
    if not is_whole:
        raise InputError(
            f"pgmpy's {kind} file of this network would not read back the same, as when it takes "
            "a name for a keyword. Try another format, or use save()."
        )
    return write_atomically(path, text.encode())


def _nested(table: Any) -> str:
    if table.ndim == 0:
        return np.format_float_positional(table, trim="0")
    return f"({' '.join(map(_nested, table))})"


def _format(file: Path) -> str:
    return _FORMATS[as_choice(file.suffix.lower(), "network file ending", _FORMATS)]


def _readwrite() -> Any:
    with warnings.catch_warnings(action="ignore"):
        import pgmpy.readwrite

    return pgmpy.readwrite


def _parsed(text: str, kind: str) -> Network:
    if kind == "XMLBIF" and "<!ENTITY" in text.replace("\0", ""):  # UTF-16 hides it among NULs.
        raise InputError("It declares XML entities, which are never expanded. Write them out.")
    if kind == "NET":  # pgmpy would read what is commented out.
        text = _NET_TEXT_OR_COMMENT.sub(r"\1", text)
    if kind == "BIF":  # pgmpy sees a block only if a bare line feed follows it at once.
        reader = _bif_reader()(string=_BLOCK_END.sub("}\n", "\n".join(text.splitlines())))
    else:
        reader = getattr(_readwrite(), f"{kind}Reader")(string=text)
    return from_pgmpy(reader.get_model())


@cache
def _bif_reader() -> Any:
    """pgmpy's, except that it keeps its grammars, which take longer than reading most files."""
    base = _readwrite().BIFReader
    grammars = base.get_variable_grammar(None), base.get_probability_grammar(None)

    class Reader(base):  # type: ignore[misc, valid-type]
        def get_variable_grammar(self) -> Any:
            return grammars[0]

        def get_probability_grammar(self) -> Any:
            return grammars[1]

    return Reader


def _values(network: Network, name: Hashable) -> Floats:
    return network.engine.families[network.engine.position(name)].values


def _is_same(read: Network, network: Network) -> bool:
    return {*read.variables} == {*network.variables} and all(
        read.states(name) == network.states(name)
        and read.parents(name) == network.parents(name)
        and np.allclose(_values(read, name), _values(network, name), rtol=1e-12, atol=0)
        for name in network.variables
    )


def _renamed(network: Network) -> Network:
    names = dict(zip(network.variables, _respelt(network.variables), strict=True))
    return Network(
        {new: _respelt(network.states(old)) for old, new in names.items()},
        {new: [names[each] for each in network.parents(old)] for old, new in names.items()},
        {new: _values(network, old) for old, new in names.items()},
    )


def _respelt(names: Sequence[Hashable]) -> list[str]:
    found: list[str] = []
    for name in names:
        text = unicodedata.normalize("NFKD", str(name).translate(str.maketrans(_SIGNS)))
        word = "_".join(_PLAIN.findall(text.encode("ascii", "ignore").decode())) or "state"
        while word in found:
            word += "_"
        found.append(word)
    return found
