"""The system libraries that Qt needs on Linux. Qt aborts when one is missing, so this looks first.

The set-up script reads this file before anything is installed: it may import the standard library only.
"""

import ctypes
import os
import shutil
import sys
from pathlib import Path

# Each library, then the package that holds it under apt, dnf and pacman.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "mesa-libEGL", "libglvnd"),
    "libGL.so.1": ("libgl1", "mesa-libGL", "libglvnd"),
    "libX11.so.6": ("libx11-6", "libX11", "libx11"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libfreetype.so.6": ("libfreetype6", "freetype", "freetype2"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
_FOR_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxcb-render.so.0": ("libxcb-render0", "libxcb", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-shm.so.0": ("libxcb-shm0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-util.so.1": ("libxcb-util1", "xcb-util", "xcb-util"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
}
_FONTS = ("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")
_INSTALLERS = (("apt-get", "install", "-y"), ("dnf", "install", "-y"), ("pacman", "-S", "--noconfirm"))


def has_display() -> bool:
    """Whether a window could be shown."""
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def missing_libraries(x11: bool | None = None) -> list[str]:
    """Those that cannot be loaded. X11's are asked for only if Qt is about to use X11, unless `x11` says."""
    if not sys.platform.startswith("linux"):
        return []
    wanted = [*_ALWAYS, *(_FOR_X11 if (_uses_x11() if x11 is None else x11) else ())]
    return [name for name in wanted if not _loads(name)]


def has_fonts() -> bool:
    """A bare server has none, and Qt then draws every letter as a box."""
    folders = (Path("/usr/share/fonts"), Path("/usr/local/share/fonts"), Path.home() / ".local/share/fonts")
    return not sys.platform.startswith("linux") or any(any(f.rglob("*.[ot]t[fc]")) for f in folders)


def install_command(libraries: list[str], fonts: bool = False) -> list[str] | None:
    """The command, to be run as root, that installs these here. None under an unknown package manager."""
    rows = [(_ALWAYS | _FOR_X11)[name] for name in libraries] + ([_FONTS] if fonts else [])
    for column, installer in enumerate(_INSTALLERS):
        if shutil.which(installer[0]):
            return [*installer, *dict.fromkeys(row[column] for row in rows)]
    return None


def missing_libraries_advice() -> str | None:
    """What to tell the user, with a line to paste; None if Qt has all that it needs."""
    if not (missing := missing_libraries()):
        return None
    problem = f"The window needs system libraries that are not installed: {', '.join(missing)}."
    if command := install_command(missing):
        return f"{problem}\nInstall them with:\n\n    sudo {' '.join(command)}\n"
    return f"{problem}\nInstall the packages that hold them, then start again."


def _uses_x11() -> bool:
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen.startswith("xcb")
    return bool(os.environ.get("DISPLAY")) and not os.environ.get("WAYLAND_DISPLAY")


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
