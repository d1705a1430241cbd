from dtree_ui import state
from dtree_ui.compare import show_comparison
from dtree_ui.controls import title_with_score
from dtree_ui.navigation import guard

guard(__file__)

score = title_with_score("Compare")
show_comparison(state.current_study(), score)
