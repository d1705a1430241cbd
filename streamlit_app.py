from pathlib import Path

from dtree_ui.navigation import run

run(Path(__file__).parent)
