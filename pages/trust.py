from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.trust.page import show_trust
from dtree_ui.widgets.controls import title_with_score

guard(__file__)

score = title_with_score("Trust")
show_trust(state.current_fit(), score)
