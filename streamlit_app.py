from pathlib import Path

from dtree_ui.shell.navigation import run

run(Path(__file__).parent)
