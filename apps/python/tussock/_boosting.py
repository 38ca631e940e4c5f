"""What boosting adds to an estimator: validation sets, base margins, ranges of rounds and callbacks."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from tussock import _core, _data
from tussock._base import Estimator, Path, Regressor, Rows
from tussock._data import Floats
from tussock._parameters import Keywords


def _for_each(values: Sequence[Any] | None, sets: Sequence[Any], name: str) -> Sequence[Any]:
    if values is not None and len(values) != len(sets):
        raise ValueError(f"{name} must be as long as eval_set")
    return [None] * len(sets) if values is None else values


def _flat(values: Floats) -> Floats:
    return values[:, 0] if values.shape[1] == 1 else values


class Boosting(Estimator):
    _keywords = Keywords("boost", metric_is_score=False)
    __init__ = _keywords.constructor()

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        qid: Any = None,
        base_margin: Any = None,
        eval_set: Sequence[tuple[Any, Any]] | None = None,
        sample_weight_eval_set: Sequence[Any] | None = None,
        eval_qid: Sequence[Any] | None = None,
        base_margin_eval_set: Sequence[Any] | None = None,
        verbose: int = False,
        start_from: Estimator | Path | None = None,
        checkpoint: Path | None = None,
        checkpoint_seconds: float | None = None,
    ) -> Self:
        """Trains. Each (X, y) of eval_set is scored after every round, into evals_result_.

        Early stopping watches the last set, or else rows that it holds out. Rows with one `qid` are a query,
        and are held out together. `verbose` prints the scores every so many rounds. Rounds are added to those
        of `start_from`. Progress is kept in `checkpoint`, and training goes on from it if it exists.
        """
        sets = eval_set or []
        if not all(isinstance(each, tuple | list) and len(each) == 2 for each in sets):
            raise ValueError("eval_set must be a list of (X, y)")
        validation = [
            Rows(rows, labels, weights, queries, margins)
            for (rows, labels), weights, queries, margins in zip(
                sets,
                _for_each(sample_weight_eval_set, sets, "sample_weight_eval_set"),
                _for_each(eval_qid, sets, "eval_qid"),
                _for_each(base_margin_eval_set, sets, "base_margin_eval_set"),
                strict=True,
            )
        ]
        history: dict[str, dict[str, list[float]]] = {}
        watched: dict[int, float] = {}

        def record(done: int, metric: str, scores: list[float]) -> None:
            for at, score in enumerate(scores):
                history.setdefault(f"validation_{at}", {}).setdefault(metric, []).append(score)
                watched[done - 1] = score
            if verbose and scores and (done - 1) % verbose == 0:
                print(f"[{done - 1}] {metric}:", *(f"{score:.5g}" for score in scores))

        control = self._control(start_from, checkpoint, checkpoint_seconds)
        control.on_progress = record
        if callable(self.objective):
            control.objective = self._custom_objective(self.objective)
        if callable(self.eval_metric):
            control.set_metric(
                getattr(self.eval_metric, "__name__", "custom"),
                lambda labels, margins: float(self.eval_metric(_flat(labels), _flat(margins))),
                bool(self.metric_is_score),
            )
        self._train(Rows(X, y, sample_weight, qid, base_margin), control, validation)
        self.evals_result_ = history
        self._forget("best_iteration_", "best_score_")
        if self.early_stopping_rounds:
            self.best_iteration_ = self._fitted().rounds - 1
            earlier = 0 if control.start is None else control.start.rounds
            self.best_score_ = watched.get(self.best_iteration_ - earlier, np.nan)
        return self

    @staticmethod
    def _custom_objective(function: Callable[..., Any]) -> Callable[[Floats, Floats], tuple[Floats, Floats]]:
        def derivatives(labels: Floats, margins: Floats) -> tuple[Floats, Floats]:
            gradients, hessians = (
                np.ascontiguousarray(values, np.float32) for values in function(_flat(labels), _flat(margins))
            )
            if gradients.size != margins.size or hessians.size != margins.size:
                raise ValueError(
                    f"the objective must return a gradient and a hessian of shape {_flat(margins).shape}"
                )
            return gradients, hessians

        return derivatives

    def predict_margins(
        self, X: Any, *, base_margin: Any = None, iteration_range: tuple[int, int] | None = None
    ) -> Floats:
        """The sums of the leaves, before the link."""
        return self._scores(X, base_margin, iteration_range, margins=True)


class BoostingRanker(Regressor, Boosting):
    """LambdaMART, with XGBoost's parameters. `fit` needs `qid`, and a higher prediction ranks first."""

    _usual_objective = "rank:ndcg"

    def score(self, X: Any, y: Any, qid: Any, depth: int = 10) -> float:
        """The mean NDCG of each query's top rows."""
        return _core.ndcg(self._scores(X), _data.amounts(y), _data.groups(qid), depth)
