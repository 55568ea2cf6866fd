"""One seed's rows with real labels. Nothing heavy is imported if all are cached."""

import json
import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from featforge.evaluation.entries import Entry
from featforge.evaluation.needs import Needs
from featforge.experiment.attempts import Attempts
from featforge.experiment.rows import Piece, as_piece, kept_piece, needs_piece
from featforge.experiment.running import Call
from featforge.experiment.stages.real import Evaluation

if TYPE_CHECKING:
    from featforge.problems.splits.problem import SplitProblem
    from featforge.problems.splits.truth import VariantTable

EXAMPLE_ROWS = 300


class Evaluator:
    """Makes one seed's pieces of the tidy files."""

    def __init__(self, call: Call, attempts: Attempts) -> None:
        self.job: Evaluation = call.job
        self.cache, self.attempts, self.dataset = call.cache, attempts, call.job.dataset
        self.recipes = {path.parent.name: path for path in call.read("*.recipe.json")}
        texts = {variant: path.read_bytes().decode() for variant, path in self.recipes.items()}
        self.digests = self.job.digests(texts)

    @cached_property
    def tables(self) -> dict[str, "VariantTable"]:
        """The original and each variant."""
        from featforge.augment.recipe import Recipe
        from featforge.augment.variants import original_table
        from featforge.problems.splits.truth import VariantTable

        X, leftover = self.dataset.table[0], self.dataset.settings["leftover"]
        recipes = {variant: Recipe.load(path) for variant, path in self.recipes.items()}
        return {"original": VariantTable(original_table(X, leftover, self.dataset.exclude))} | {
            variant: VariantTable(recipe.apply(X), recipe) for variant, recipe in recipes.items()
        }

    def rows(self, entry: Entry) -> tuple[str, Piece]:
        """Return a selector's rows, with their name in the cache."""
        name = self.job.scores_name(entry, self.digests)
        if (piece := kept_piece(self.cache, name)) is None:
            self.cache.put(name, piece := self._evaluate(entry))
        return name, piece

    def description(self) -> tuple[str, Piece]:
        """Return the seed's rows of columns.csv, splits.csv and examples.csv, and their name."""
        name = self.job.tables_name(self.digests)
        return name, self.cache.fetch(name, self._describe)

    @cached_property
    def _problems(self) -> list["SplitProblem"]:
        seed = self.job.seed
        return [self.dataset.problem(table, seed, name) for name, table in self.tables.items()]

    @cached_property
    def _needs_of_scoring(self) -> Needs:
        """What a classifier of the user's own is made of."""
        block = self.dataset.settings["classifier"]
        if not isinstance(block, Mapping):
            return {}
        model = Entry("", block["class"], dict(block.get("params") or {}))
        self.attempts.worker.load(model, os.devnull)
        return model.named_files() | self.attempts.worker.needs

    def _evaluate(self, entry: Entry) -> Piece:
        from featforge.evaluation.selecting import unfinished
        from featforge.experiment.tidy import tidy

        selections = {
            problem: unfinished("skipped", "the config skips it on this dataset")
            if entry.name in self.dataset.skipped
            else self.attempts.select(
                entry, problem, self.job.selection_name(entry, problem.variant, self.digests)
            )
            for problem in self._problems
        }
        print(f"Scoring {entry.name}", flush=True)
        rows = as_piece(self.dataset.name, **tidy(entry, selections)._asdict())
        return rows | needs_piece(entry.name, selections.values(), self._needs_of_scoring)

    def _describe(self) -> Piece:
        import pandas as pd

        y, seed = self.dataset.table[1], self.job.seed
        columns = [
            (
                name,
                seed,
                c.name,
                c.kind,
                c.group,
                _as_json(c.reads),
                c.formula,
                each.missing[c.name],
            )
            for name, each in self.tables.items()
            for c in each.columns
        ]
        test = set(self.dataset.split(seed)[1].tolist())
        splits = [(seed, row, "test" if row in test else "train") for row in range(len(y))]
        rows = {
            "columns": (columns, "variant seed column kind group reads formula missing"),
            "splits": (splits, "seed row part"),
        }
        if self.job.settings["examples"]:
            rows["examples"] = (_examples(self.tables, seed), "variant seed column row value")
        frames = {name: pd.DataFrame(c, columns=head.split()) for name, (c, head) in rows.items()}
        return as_piece(self.dataset.name, **frames)


def _examples(tables: Mapping[str, "VariantTable"], seed: int) -> list[Any]:
    """Return values of each variant's first group. Tables are often sorted, so rows are spread."""
    examples = []
    for name, variant in tables.items():
        group = next(iter(variant.recipe.groups), None) if variant.recipe else None
        if group and group.created:
            rows = range(0, len(variant.table), -(-len(variant.table) // EXAMPLE_ROWS))
            for column in (*group.sources, *(each.name for each in group.created)):
                values = variant.table[column]
                examples += [(name, seed, column, row, values.iloc[row]) for row in rows]
    return examples


def _as_json(names: tuple[str, ...]) -> str:
    return json.dumps(list(names), ensure_ascii=False)
