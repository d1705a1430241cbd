"""The publications that the algorithms and the methods of pruning come from."""

from typing import NamedTuple

from dtree_core.text.phrases import joined


class Reference(NamedTuple):
    #: Each as "Surname, I."
    authors: tuple[str, ...]
    year: int
    title: str
    venue: str

    @property
    def citation(self) -> str:
        names = [author.split(",")[0] for author in self.authors]
        return f"{joined(names, 'and') if len(names) < 3 else names[0] + ' et al.'} ({self.year})"

    def __str__(self) -> str:
        return f"{joined(self.authors, 'and')} ({self.year}). {self.title}. {self.venue}."


BREIMAN_1984 = Reference(
    ("Breiman, L.", "Friedman, J. H.", "Olshen, R. A.", "Stone, C. J."), 1984,
    "Classification and Regression Trees", "Wadsworth",
)  # fmt: skip
BRITA_2025 = Reference(
    ("Briţa, C. E.", "van der Linden, J. G. M.", "Demirović, E."), 2025,
    "Optimal classification trees for continuous feature data using dynamic programming with "
    "branch-and-bound",
    "Proceedings of the AAAI Conference on Artificial Intelligence, 39",
)  # fmt: skip
CARREIRA_2018 = Reference(
    ("Carreira-Perpiñán, M. Á.", "Tavallali, P."), 2018,
    "Alternating optimization of decision trees, with application to learning sparse oblique trees",
    "Advances in Neural Information Processing Systems, 31",
)  # fmt: skip
CRAVEN_1996 = Reference(
    ("Craven, M. W.", "Shavlik, J. W."), 1996,
    "Extracting tree-structured representations of trained networks",
    "Advances in Neural Information Processing Systems, 8, 24–30",
)  # fmt: skip
DEMIROVIC_2022 = Reference(
    (
        "Demirović, E.", "Lukina, A.", "Hebrard, E.", "Chan, J.", "Bailey, J.", "Leckie, C.",
        "Ramamohanarao, K.", "Stuckey, P. J.",
    ),
    2022, "MurTree: optimal decision trees via dynamic programming and search",
    "Journal of Machine Learning Research, 23(26), 1–47",
)  # fmt: skip
FRIEDMAN_1991 = Reference(
    ("Friedman, J. H.",), 1991, "Multivariate adaptive regression splines",
    "The Annals of Statistics, 19(1), 1–67",
)  # fmt: skip
FRIEDMAN_2001 = Reference(
    ("Friedman, J. H.",), 2001, "Greedy function approximation: a gradient boosting machine",
    "The Annals of Statistics, 29(5), 1189–1232",
)  # fmt: skip
HOTHORN_2006 = Reference(
    ("Hothorn, T.", "Hornik, K.", "Zeileis, A."), 2006,
    "Unbiased recursive partitioning: a conditional inference framework",
    "Journal of Computational and Graphical Statistics, 15(3), 651–674",
)  # fmt: skip
KASS_1980 = Reference(
    ("Kass, G. V.",), 1980,
    "An exploratory technique for investigating large quantities of categorical data",
    "Applied Statistics, 29(2), 119–127",
)  # fmt: skip
KUHN_2013 = Reference(("Kuhn, M.", "Johnson, K."), 2013, "Applied Predictive Modeling", "Springer")
QUINLAN_1986 = Reference(
    ("Quinlan, J. R.",), 1986, "Induction of decision trees", "Machine Learning, 1(1), 81–106"
)
QUINLAN_1987 = Reference(
    ("Quinlan, J. R.",), 1987, "Simplifying decision trees",
    "International Journal of Man-Machine Studies, 27(3), 221–234",
)  # fmt: skip
QUINLAN_1993 = Reference(
    ("Quinlan, J. R.",), 1993, "C4.5: Programs for Machine Learning", "Morgan Kaufmann"
)
QUINLAN_1996 = Reference(
    ("Quinlan, J. R.",), 1996, "Improved use of continuous attributes in C4.5",
    "Journal of Artificial Intelligence Research, 4, 77–90",
)  # fmt: skip
