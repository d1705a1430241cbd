from dtree_ui.learn.course import show_course
from dtree_ui.shell.navigation import guard

guard(__file__)

show_course()
