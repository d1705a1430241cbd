from dtree_ui.decide.page import show_decide
from dtree_ui.shell.navigation import guard

guard(__file__)

show_decide()
