from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.tree.page import show_in_full

guard(__file__)

show_in_full(*state.current_model())
