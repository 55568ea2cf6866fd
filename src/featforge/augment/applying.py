"""Applying a recipe to a table's file."""

from featforge.augment.recipe import Recipe, Replay, find_sources
from featforge.data.sheet import Sheet
from featforge.data.tables import PathLike, naming_file, read_sheet
from featforge.data.values import to_frame
from featforge.data.writing import keep_as_text, with_users_text, write_table


def apply_to_file(recipe: Recipe, table: PathLike, output: PathLike) -> tuple[Sheet, Replay]:
    """Write a CSV of the table's own cells and then the created columns, whole or not at all."""
    with naming_file(table):
        sheet = read_sheet(table, augmented=True)
        sources = find_sources(recipe, sheet.names)
        keep_as_text(sheet, {name for name, why in recipe.unused.items() if why == "excluded"})
        replay = recipe.replay(to_frame(sheet, numeric=sources))
    write_table(with_users_text(sheet, replay.table), output)
    return sheet, replay
