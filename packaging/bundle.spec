# PyInstaller's recipe: one folder that holds both commands. Run by `bootstrap.py bundle`.

import runpy
import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules
from PySide6.QtGui import QImage

HERE = Path(SPECPATH)
ICON = HERE.parent / "resources" / "icons" / "handover-inspector.svg"
OURS = ("inspector", "ui")
# Each of these is found by name at run time, which no analysis of imports can see.
BY_NAME = ["tiktoken_ext.openai_public", "sqlalchemy.dialects.postgresql.psycopg", "psycopg_binary", "bcrypt"]
# Qt plugins that a desktop window never uses, then the libraries that only the GTK one needs.
UNUSED = (
    "libqtvirtualkeyboard", "libqvnc", "libqeglfs", "libQt6EglF", "egldeviceintegrations", "plugins/tls",
    "libqgtk3", "libgtk-", "libgdk", "libatk", "libcairo", "libpango", "libpixman", "libthai", "libdatrie",
)

analysis = Analysis(
    [str(HERE / "launcher.py")],
    datas=[entry for package in OURS for entry in collect_data_files(package)],
    hiddenimports=[*(name for package in OURS for name in collect_submodules(package)), *BY_NAME],
    excludes=["tkinter", "readline", "setuptools", "pyqtgraph.examples", "pyqtgraph.opengl"],
    noarchive=True,  # modules stay files, which the two commands share
    # The index is keyed by the engine's source files, so that a new build never trusts an old build's index.
    module_collection_mode={"inspector": "pyz+py"},
)


def is_used(entry):
    return not any(part in Path(entry[0]).as_posix() for part in UNUSED)


binaries = list(filter(is_used, analysis.binaries))
datas = [entry for entry in filter(is_used, analysis.datas) if "translations" not in Path(entry[0]).parts]

icon = None
if sys.platform == "win32":
    icon = str(Path(workpath, "icon.ico"))
    if not QImage(str(ICON)).save(icon):
        raise SystemExit(f"{ICON} could not be turned into {icon}.")

archive = PYZ(analysis.pure)
commands = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)
    for name, console in (("handover", True), ("handover-inspector", sys.platform != "win32"))
]
COLLECT(*commands, binaries, datas, name="handover-inspector", upx=False)

folder = Path(DISTPATH, "handover-inspector")
notices = runpy.run_path(str(HERE / "notices.py"))["notices"](Path(entry[1]) for entry in binaries)
(folder / "THIRD-PARTY-NOTICES.txt").write_text(notices, encoding="utf-8")
for name in ("LICENSE", "NOTICE"):
    shutil.copy(HERE.parent / name, folder)
if sys.platform == "linux":
    shutil.copytree(HERE / "linux", folder / "share", dirs_exist_ok=True)
    icons = folder / "share" / "icons" / "hicolor" / "scalable" / "apps"
    icons.mkdir(parents=True)
    shutil.copy(ICON, icons)
