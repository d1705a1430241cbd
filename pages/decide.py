from dtree_ui.decide.page import show_decide
from dtree_ui.session import state
from dtree_ui.shell.navigation import guard

guard(__file__)

state.workspace().comes_from_decide = True
show_decide()
