"""Write a model's answer, node and probabilities as SQL expressions."""

from typing import Any

from dtree_core.codegen.sql.expressions import Writer
from dtree_core.codegen.sql.trees import as_case, weighted_sums
from dtree_core.lazy import cached_property
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.mars import MOST_LOG_ODDS, Mars
from dtree_core.models.model import TIE, Model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree


class Query:
    """The expressions use working columns, which it adds to the steps of the writer's inputs."""

    def __init__(self, model: Model, writer: Writer) -> None:
        self.model, self.writer = model, writer

    def define(self, stage: int, expressions: list[str]) -> list[str]:
        """Return the names of new working columns, which may use those of earlier stages."""
        return [self.writer.inputs.steps.add_score(stage, sql) for sql in expressions]

    def answer(self) -> str:
        model, writer, labels = self.model, self.writer, self._labels()
        if isinstance(model, Tree) and not model.splits_fractionally:
            answers = model.node_answers
            return as_case(
                model, writer, lambda n: labels[answers[n]] if labels else writer.number(answers[n])
            )
        if isinstance(model, Mars) and not labels:
            return self._sums(model)[0]
        scores, cases = list(self._probabilities), []
        if model.costs is not None:
            gains = (
                [
                    f"{writer.number(-cost)} * {s}"
                    for cost, s in zip(row, scores, strict=True)
                    if cost
                ]
                for row in model.costs
            )
            scores = self.define(4, list(map(writer.total, gains)))
        elif model.cutoff and len(labels) > 1:
            positive, least = model.cutoff
            test = f"{scores.pop(positive)} >= {writer.number(least)} - {TIE}"
            cases.append((test, labels.pop(positive)))
        best = f"{writer.greatest(scores)} - {TIE}"
        cases += [(f"{s} >= {best}", label) for s, label in zip(scores[:-1], labels, strict=False)]
        whens = "".join(f"\n    WHEN {test} THEN {label}" for test, label in cases)
        return f"CASE{whens}\n    ELSE {labels[-1]}\n  END" if whens else labels[0]

    def details(self) -> dict[str, str]:
        """Return the node, the segment and the probabilities, where the model has them."""
        model, names, found = self.model, self.model.schema.class_names, {}
        if isinstance(model, Tree):
            found["node"] = as_case(model, self.writer, lambda node: str(model.figures.id[node]))
            if model.leaf_names:
                text = self.writer.dialect.text
                found["segment"] = as_case(model, self.writer, lambda n: text(model.label_of(n)))
        return found | {
            f"probability_{name}": self._probabilities[k] for k, name in enumerate(names)
        }

    @cached_property
    def _probabilities(self) -> list[str]:
        model = self.model
        if not isinstance(model, Tree):
            return self._normalised(self._scores(model))
        if model.splits_fractionally:
            return self._scores(model)
        by_class = (list(map(self.writer.number, values)) for values in model.figures.value.T)
        return [as_case(model, self.writer, texts.__getitem__) for texts in by_class]

    def _labels(self) -> list[str]:
        schema = self.model.schema
        if all(isinstance(label, int | float) for label in schema.classes):
            return list(map(self._numeral, schema.classes))
        return list(map(self.writer.dialect.text, schema.class_names))

    def _numeral(self, label: Any) -> str:
        if isinstance(label, bool):
            return self.writer.dialect.truths[label]
        return str(label) if isinstance(label, int) else self.writer.number(label)

    def _normalised(self, scores: list[str]) -> list[str]:
        total = self.writer.total(scores)
        return self.define(3, [f"{score} / {total}" for score in scores])

    def _scores(self, model: Model) -> list[str]:
        """Return columns that are in proportion to the classes' probabilities."""
        writer = self.writer
        if isinstance(model, Tree):
            return self.define(0, weighted_sums(model, writer))
        if isinstance(model, RuleSet):
            return self._rule_votes(model)
        if isinstance(model, Ensemble):
            votes = zip(*map(self._member_votes, model.members), strict=True)
            return self.define(2, [writer.total(list(cast)) for cast in votes])
        assert isinstance(model, Mars)
        greatest, least = writer.dialect.greatest, writer.dialect.least
        held = (
            f"{least}({greatest}({s}, -{MOST_LOG_ODDS}), {MOST_LOG_ODDS})"
            for s in self._sums(model)
        )
        chances = self.define(0, [f"1 / (1 + EXP(-{odds}))" for odds in held])
        return [f"(1 - {chances[0]})", *chances] if len(model.schema.classes) == 2 else chances

    def _sums(self, model: Mars) -> list[str]:
        writer = self.writer
        products = ["".join(f" * {writer.factor(f, model)}" for f in term) for term in model.terms]
        return [
            writer.total(
                [writer.number(c) + p for c, p in zip(column, products, strict=True)], "\n    + "
            )
            for column in model.coefficients.T
        ]

    def _rule_votes(self, model: RuleSet) -> list[str]:
        writer, cast = self.writer, [[] for _ in model.prior]  # type: ignore[var-annotated]
        for rule in model.rules:
            test = writer.passes_all(rule.conditions)
            cast[rule.answer].append(f"CASE WHEN {test} THEN {writer.number(rule.vote)} ELSE 0 END")
        votes = self.define(0, [writer.total(terms, "\n    + ") for terms in cast])
        silent = f"CASE WHEN {writer.total(votes)} = 0 THEN {writer.number(1)} ELSE 0 END"
        return [
            f"({vote} + {silent})" if k == model.default else vote for k, vote in enumerate(votes)
        ]

    def _member_votes(self, member: Model) -> list[str]:
        """Return a vote for each class: its probability if it is the member's answer, or else 0."""
        writer, scores = self.writer, self._scores(member)
        total = writer.total(scores)
        best = f"{writer.greatest(scores)} - {TIE} * {total}"
        whens = "".join(f" WHEN {score} >= {best} THEN {k}" for k, score in enumerate(scores))
        answer, total = self.define(1, [f"CASE{whens} END", total])
        return [
            f"CASE WHEN {answer} = {k} THEN {s} / {total} ELSE 0 END" for k, s in enumerate(scores)
        ]
