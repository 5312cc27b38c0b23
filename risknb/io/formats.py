"""What a file holds, told by its contents, since an ending may be wrong."""

import io
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from risknb.core.errors import FileError
from risknb.core.wording import listing
from risknb.io.files import read_bytes, require_modest_packing, unzipped
from risknb.io.notes import Notes

type Format = Literal["text", "workbook", "parquet"]

_TABLES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"}
_PLAIN_TEXTS = {".txt", ".dat"}
_AS_CSV = "Export the table as CSV or Excel from the program that made it."
_FROM_GIS = "Export its attribute table as CSV from a GIS, with latitude and longitude."
_FROM_JSON = "Open it with pandas.read_json or pandas.json_normalize, or export the table as CSV."
_ASK = "Ask for the table as CSV or Excel."
_AS_NETWORK = "Open it with risknb.bayes.Network.read."
_UNPACK = "Unpack it, and read the table inside."
# How other files begin, what they are, and what to do.
_OTHER_FILES = [
    (rb"\s*%PDF-", "a PDF document", _ASK),
    (rb"\x00\x00\x27\x0a", "a shapefile", _FROM_GIS),
    (rb"[\x03\x30\x83\x8b].[\x01-\x0c][\x01-\x1f]...\x00", "a shapefile's dBASE file", _FROM_GIS),
    (rb"SQLite format 3\x00.{52}GP", "a GeoPackage", _FROM_GIS),
    (rb"SQLite format 3\x00", "an SQLite database", _AS_CSV),
    (rb"....Standard (Jet|ACE) DB", "an Access database", _AS_CSV),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*", "a picture", _ASK),
    (rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|.{257}ustar", "an archive", _UNPACK),
    (rb"\x89HDF|CDF[\x01\x02]", "an HDF5 or NetCDF file", _AS_CSV),
    (rb"ARROW1\x00", "an Arrow or Feather file", "Open it with pandas.read_feather."),
    (rb"\{\\rtf", "a text document", _ASK),
]
_OTHER_TEXTS = [
    (rb'\s*\{\s*"format_version"', "a file that risknb saved", "Open it with risknb.load."),
    (rb'\s*\{.*"type"\s*:\s*"(Feature|FeatureCollection|Topology)"', "GeoJSON", _FROM_GIS),
    (rb'\s*\{\s*("[^"]*"\s*:|\})', "JSON", _FROM_JSON),
    (rb'\s*\[( *\r?\n|\s*([\[{\]]|("[^"]*"|-?[\d.]+|true|false|null)\s*,))', "JSON", _FROM_JSON),
    (rb"(?i)\s*(?=<).*<BIF\b", "a Bayesian network", _AS_NETWORK),
    (rb"(?i)\s*(?=<).*<kml\b", "a KML map", _FROM_GIS),
    (
        rb"(?i)\s*(<table\b|(?=<).*<html\b)",
        "a web page",
        "If it shows the table, open it in Excel and save it as .xlsx. If not, download it again.",
    ),
    (rb"\s*<(\?xml|!DOCTYPE|!--|\w+( [^<>]*)?>\s*<)", "XML", _AS_CSV),
    (rb"(GEOGCS|PROJCS)\[", "a shapefile's projection", _FROM_GIS),
    (rb"#!/", "a program", _ASK),
    (rb"(#[^\n]*\n\s*)*\[[\w.-]+\]\s*\n[\w-]+ ?=", "a list of settings", _ASK),
    (rb"\s*// ~->\[DNET", "a Netica network", _AS_CSV),
    (
        rb"(\s*(%|//)[^\n]*\n)*\s*(net|network [^\n{,;]*)\s*\{",
        "a Bayesian network",
        _AS_NETWORK,
    ),
]


class Contents(NamedTuple):
    """A table's bytes, unpacked."""

    format: Format
    data: bytes


def contents_of(path: Path, notes: Notes) -> Contents:
    """The table in a file, or in the archive that the file is. Any other file is named."""
    data = read_bytes(path)
    if data.startswith(b"\x1f\x8b"):
        data = unzipped(path, io.BytesIO(data), len(data))
    if _is_zip(data):
        data = _table_in_zip(path, data, notes)
    if not data or data.isspace():
        raise FileError(f"{path} is empty. Export it again.")
    if _is_zip(data) or data.startswith(b"\xd0\xcf\x11\xe0"):
        return Contents("workbook", data)
    if re.match(rb"PAR1[\x00-\x1f]", data):
        return Contents("parquet", data)
    _refuse_any_of(_OTHER_FILES, path, data)
    return Contents("text", data)


def refuse_other_text(path: Path, text: bytes) -> None:
    """Refuse JSON, markup and the like, whose commas would split them into a table of fragments."""
    _refuse_any_of(_OTHER_TEXTS, path, text[:4000].removeprefix(b"\xef\xbb\xbf"))


def _refuse_any_of(kinds: list[tuple[bytes, str, str]], path: Path, data: bytes) -> None:
    for start, kind, remedy in kinds:
        if re.match(start, data[:4000], re.DOTALL):
            raise no_table(path, kind, remedy)


def no_table(path: Path, kind: str, remedy: str) -> FileError:
    """The error for a file of another kind."""
    return FileError(f"{path} is {kind}, not a table that risknb reads. {remedy}")


def _is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _table_in_zip(path: Path, data: bytes, notes: Notes) -> bytes:
    """The one table in a .zip file. A workbook, which is a .zip file too, is its own table."""
    try:
        archive = _opened(path, data)
        names = [name for name in archive.namelist() if not re.search(r"(^|/)(\.|__MAC)|/$", name)]
        if any(name.lower().startswith("xl/") or name == "content.xml" for name in names):
            return data
        chosen = _one_table(path, names)
        if len(names) > 1:
            notes.add_about_file(chosen, f"read {chosen!r}, the one table among its files")
        if _is_zip(table := archive.read(chosen)):
            sizes = (part.file_size for part in _opened(path, table).infolist())
            require_modest_packing(path, len(data), sum(sizes))
        return table
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise FileError(f"{path} is damaged or cut short. Fetch or save it again.") from error
    except RuntimeError as error:
        raise FileError(f"{path} has a password, or is packed in a rare way. {_UNPACK}") from error


def _opened(path: Path, data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    require_modest_packing(path, len(data), sum(part.file_size for part in archive.infolist()))
    return archive


def _one_table(path: Path, names: list[str]) -> str:
    endings = {name: PurePosixPath(name).suffix.lower() for name in names}
    if "[Content_Types].xml" in names:
        raise no_table(path, "a Word or PowerPoint document", _ASK)
    tables = [name for name in names if endings[name] in _TABLES]
    if not tables and {".shp", ".gdbtable", ".kml"} & set(endings.values()):
        kind = "a zipped shapefile" if ".shp" in endings.values() else "a zipped GIS file"
        raise no_table(path, kind, _FROM_GIS)
    texts = [name for name in names if endings[name] in _PLAIN_TEXTS]
    tables = tables or [name for name in texts if not re.search("(?i)read.?me|licen[cs]e", name)]
    if len(tables) > 1:
        raise FileError(f"{path} holds the tables {listing(tables)}. Unpack it, and read one.")
    if not tables:
        held = f", only {listing(names)}" if names else ""
        raise FileError(f"{path} holds no CSV, Excel or Parquet file{held}. {_ASK}")
    return tables[0]
