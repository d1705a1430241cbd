from dtree_ui.session import state
from dtree_ui.shell.navigation import guard
from dtree_ui.train.details import show_details
from dtree_ui.train.results import show_footnote, show_scores
from dtree_ui.train.settings import ask_training
from dtree_ui.train.warnings import show_weaknesses
from dtree_ui.widgets.controls import title_with_score

guard(__file__)

score = title_with_score("Train")
ask_training(state.current_experiment())
fit = state.current_fit()
show_scores(fit, score)
show_weaknesses(fit, score)
show_footnote(fit, score)
show_details(fit)
