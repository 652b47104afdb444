"""The `hmmcore` command: start the app, passing any flags on to Streamlit."""

import sys
from pathlib import Path


def main() -> None:
    from streamlit.web import cli

    package = Path(__file__).parent
    installed, checked_out = package / "_app" / "app.py", package.parent / "app.py"
    cli.main(["run", str(installed if installed.exists() else checked_out), *sys.argv[1:]], prog_name="hmmcore")
