from dtree_ui.decide.page import show_decision
from dtree_ui.navigation import guard

guard(__file__)

show_decision()
