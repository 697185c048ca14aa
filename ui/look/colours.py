"""The colours of the light and the dark theme."""

from collections.abc import Mapping
from dataclasses import dataclass

from inspector.views.palette import DARK_TONES, LIGHT_TONES, Tone


@dataclass(frozen=True, slots=True)
class Theme:
    name: str
    canvas: str  # behind cards
    surface: str  # panes, cards and fields
    sunken: str  # raw text, lane heads and hovered rows
    rule: str
    outline: str  # the edge of a control
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    tones: Mapping[str, Tone]  # good, bad, warn, info, digest and plain


LIGHT = Theme(
    "light", canvas="#f4f5f7", surface="#ffffff", sunken="#f1f3f6", rule="#e0e4ea", outline="#c3cad5",
    text="#171c26", muted="#566176", accent="#1d4ed8", on_accent="#ffffff", selection="#e8eefc",
    tones=LIGHT_TONES,
)  # fmt: skip
DARK = Theme(
    "dark", canvas="#12151b", surface="#1b1f27", sunken="#242934", rule="#2f3541", outline="#4b5465",
    text="#e8ebf1", muted="#a1abbd", accent="#8fb0ff", on_accent="#0e1526", selection="#242f4a",
    tones=DARK_TONES,
)  # fmt: skip
