from dtree_ui.pruning.page import show_pruning
from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.widgets.controls import title_with_score

guard(__file__)

score = title_with_score("Pruning")
show_pruning(state.current_fit(), score)
