"""File names made from a user's text."""

import re
import unicodedata
from collections.abc import Iterable

MAX_NAME_BYTES = 80
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9¹²³]", re.IGNORECASE)


def safe_names(names: Iterable[str]) -> dict[str, str]:
    """A file stem for each name: the name itself where that is safe, unique ignoring case, and fine on Windows."""
    stems: dict[str, str] = {}
    taken: set[str] = set()
    tries: dict[str, int] = {}
    for name in dict.fromkeys(names):
        stem = base = safe_name(name)
        while _folded(stem) in taken:
            tries[_folded(base)] = tries.get(_folded(base), 1) + 1
            stem = f"{base}-{tries[_folded(base)]}"
        taken.add(_folded(stem))
        stems[name] = stem
    return stems


def safe_name(name: str) -> str:
    kept = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" or letter in " -_()" else "_"
        for letter in unicodedata.normalize("NFC", name)
    )
    stem = kept.lstrip(" -").encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip() or "_"
    return f"{stem}_" if WINDOWS_DEVICE.fullmatch(stem) else stem


def _folded(stem: str) -> str:
    return stem.upper().casefold()  # Windows compares in upper case, macOS in folded case


def drawing_name(site: str, stem: str | None = None) -> str:
    """The drawing's path inside the plan folder. Where there are several campuses, `stem` keeps their files apart."""
    return f"drawings/{stem or safe_name(site)}.dxf"
