"""Where both of the bundle's commands start. They share one set of files, and differ only by name."""

import multiprocessing
import sys
from pathlib import Path

if __name__ == "__main__":
    # A worker process is this same program, and must be turned aside before it reads any argument.
    multiprocessing.freeze_support()
    if Path(sys.executable).stem == "handover":
        from inspector.cli import main
    else:
        from ui.app import main
    main()
