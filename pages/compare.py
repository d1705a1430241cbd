from dtree_ui.compare.leaderboard import show_comparison
from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.widgets.controls import title_with_score

guard(__file__)

score = title_with_score("Compare")
show_comparison(state.current_experiment(), score)
