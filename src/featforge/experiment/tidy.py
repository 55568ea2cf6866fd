"""Turning what a job knows into pieces of the tidy files."""

import json
from collections.abc import Mapping

import pandas as pd

from featforge.problems.splits.protocol import split_rows
from featforge.problems.splits.truth import VariantTable

EXAMPLE_ROWS = 300


def as_text(frames: Mapping[str, pd.DataFrame], dataset: str) -> dict[str, str]:
    """Return each frame as CSV under the name of its tidy file, with the dataset in front."""
    return {
        name: frame.assign(dataset=dataset)[["dataset", *frame.columns]].to_csv(
            index=False, float_format="%.12g", lineterminator="\n"
        )
        for name, frame in frames.items()
    }


def describe_tables(
    variants: Mapping[str, VariantTable], y: pd.Series, seed: int
) -> dict[str, pd.DataFrame]:
    """Return one seed's rows of columns.csv, splits.csv and examples.csv."""
    columns = [
        (name, seed, each.name, each.kind, each.group, _as_json(each.reads), each.formula)
        for name, variant in variants.items()
        for each in variant.columns
    ]
    test = set(split_rows(y, seed)[1].tolist())
    splits = [(seed, row, "test" if row in test else "train") for row in range(len(y))]
    # Tables are often sorted by class, so the examples are spread over the rows.
    step = -(-len(y) // EXAMPLE_ROWS)
    examples = [
        (name, seed, column, row, variant.table[column].iloc[row])
        for name, variant in variants.items()
        for column in _first_group(variant)
        for row in range(0, len(y), step)
    ]
    return {
        "columns": _frame(columns, "variant seed column kind group reads formula"),
        "splits": _frame(splits, "seed row part"),
        "examples": _frame(examples, "variant seed column row value"),
    }


def _first_group(variant: VariantTable) -> list[str]:
    if variant.recipe is None or not variant.recipe.groups:
        return []
    group = variant.recipe.groups[0]
    return [*group.sources, *(column.name for column in group.created)] if group.created else []


def _as_json(names: tuple[str, ...]) -> str:
    return json.dumps(list(names), ensure_ascii=False)


def _frame(rows: list, columns: str) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=columns.split())
