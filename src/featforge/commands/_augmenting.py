"""The work of `featforge augment`, apart from its options so that `--help` is quick."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from featforge._errors import InputError, list_names
from featforge._files import whole_file
from featforge.augment.catalogue import reads_labels
from featforge.augment.parameters import check_parameters
from featforge.augment.recipe import Recipe, Replay
from featforge.augment.sources import by_reason
from featforge.commands import _tables
from featforge.data.layout import refuse_transposed
from featforge.data.reading import (
    add_warnings,
    keep_as_text,
    read_sheet,
    with_users_text,
    write_table,
)
from featforge.data.roles import row_labels
from featforge.data.sheet import find_column, naming_file
from featforge.data.values import to_frame

_LIKELY_TARGETS = ("class", "label", "target", "y", "outcome")
_WORDING = {
    "not numeric": "text, dates or nominal",
    "left over": "left over after the last full group",
    "not chosen": "not among the groups that --max-groups chose",
}


def augment_file(
    table: str,
    output: Path,
    target: str | None,
    exclude: Sequence[str],
    method: str,
    settings: dict[str, Any],
) -> None:
    """Read a table, evolve its columns, write both outputs and say what was done."""
    check_parameters(settings, method)
    path, bundled = _tables.locate(table)
    _tables.check_csv_name(output)
    stem = output.stem if output.suffix.lower() == ".csv" else output.name
    recipe_path = output.with_name(f"{stem}.recipe.json")
    _tables.check_output(output, path)
    _tables.check_output(recipe_path, path)

    with naming_file(table):
        sheet = read_sheet(path)
        refuse_transposed(sheet, target)
        if target is not None:
            target = find_column(sheet.names, target, "target")
        elif bundled:
            target = sheet.names[-1]
        excluded = {find_column(sheet.names, name, "excluded column") for name in exclude}
        excluded |= {*row_labels(sheet), *([] if target is None else [target])}
        keep_as_text(sheet, excluded)
        X = to_frame(sheet)
        add_warnings(sheet, X, target)
        notes = sheet.cautions()

        from featforge.augment.estimators import GPMVRFC, GPRFC

        gp = (GPRFC if method == "gprfc" else GPMVRFC)(exclude=excluded, verbose=True, **settings)
        try:
            recipe = gp.fit(X, None if target is None else X[target]).recipe_
        except InputError as error:
            raise InputError("\n".join([str(error), *notes[:5]])) from None
    replay = recipe.replay(X)
    # Neither file takes its name until both are written.
    with whole_file(output) as scratch:
        write_table(with_users_text(sheet, replay.table), scratch)
        recipe.save(recipe_path)
    _tables.say([_tables.describe_table(output, recipe, replay)])
    _tables.say([f"Wrote {recipe_path}, with every formula.", *_summary(X, target, recipe, replay)])
    _tables.say(notes)


def _summary(X: pd.DataFrame, target: str | None, recipe: Recipe, replay: Replay) -> Iterator[str]:
    settings = recipe.settings
    yield (
        f"{recipe.method.upper()} ran with seed {recipe.seed}, objective {settings['objective']}, "
        f"{settings['population_size']:,} individuals and "
        f"{_tables.count(settings['generations'], 'generation')}."
    )
    if target is not None:
        yield f"Passed through as the target: {target!r}."
    if reads_labels(settings["objective"]):
        yield (
            "These columns were fitted to every row's class. Test a selector on other rows, "
            "which `featforge apply` can extend."
        )
    for reason, names in by_reason(
        {n: why for n, why in recipe.unused.items() if n != target}
    ).items():
        fate = "Dropped" if names[0] in recipe.dropped else "Passed through"
        yield f"{fate} as {_WORDING.get(reason, reason)}: {list_names(names, 30)}."
    yield from _tables.describe_gaps(recipe, replay)
    complete = max(len(X[list(group.sources)].dropna()) for group in recipe.groups)
    if complete > (settings["max_rows"] or complete):
        yield (
            f"Evolved on a seeded sample of {settings['max_rows']:,} rows, and applied the "
            f"formulas to all. {_tables.describe_repairs(replay)}"
        )
    if target is None:
        likely = [name for name in recipe.sources if name.lower() in _LIKELY_TARGETS]
        hint = (
            f" If {likely[0]!r} is the class, it has leaked into created columns." if likely else ""
        )
        yield f"No --target was given, so any numeric column could be a source.{hint}"
