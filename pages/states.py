"""Number of states: penalised likelihood over K, for HMMs and mixtures."""

from pages.parts import order_views as views
from pages.parts.dial import penalty_dial
from pages.parts.exports import exports
from pages.parts.hmm_prompts import STATES
from pages.parts.jobs import compute
from pages.parts.layout import heading, try_this
from pages.parts.order_options import CONSTANT, order_method
from pages.parts.picker import pick_data
from pages.parts.settings import Fit, publish, subject_of
from pages.parts.tabs import lazy_tabs

heading(
    "Number of states",
    "One more state always raises the likelihood. The penalty decides when it has earned its parameters.",
    r"\widehat K = \arg\min_K \; -\ln \widehat L_K + c \cdot \mathrm{pen}(K)",
)
picked = pick_data("three-gaussians", symbols=True)
method = order_method(picked.data)
path = compute("Fitting each K from many starts", method, picked.data)
board = compute("Scoring and drawing the fits", views.order_board, path, picked.truth)

constant = penalty_dial(board, CONSTANT, subject_of(picked.data))
fit = Fit("states", path, constant, picked.data, method, picked.truth)
publish(fit)
views.show_doubts(path, path.row(constant))
tabs = {
    "Criteria": lambda: views.criteria_view(path, constant),
    "Series": lambda: views.series_view(path, path.row(constant), picked.truth),
    "Are the states real?": lambda: views.rivals_view(fit, path),
    "Export": lambda: exports(fit, [board], {"All criteria": path.criteria}),
}
lazy_tabs(tabs, "states_tab")
try_this(STATES.values())
