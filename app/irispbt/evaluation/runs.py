"""Each model on each data set."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from irispbt.datasets.entries import DataSet
from irispbt.evaluation.figures import Evaluation, evaluate_model
from irispbt.model.forests import Model


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    """The folder's, and the model's too if there are several."""
    data: DataSet
    model_name: str
    model: Model
    evaluation: Evaluation


def run_all(sets: Iterable[DataSet], models: Mapping[str, Model]) -> list[Run]:
    return [
        Run(f"{data.path}, {name}" if len(models) > 1 else str(data.path), data, name, model, evaluation)
        for data in sets
        for name, model in models.items()
        for evaluation in [evaluate_model(data.entries, model)]
    ]
