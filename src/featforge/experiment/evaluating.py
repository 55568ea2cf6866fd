"""Running selectors in a job, so that nothing finished is lost or made twice."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featforge._files import write_text
from featforge.evaluation.runner.entries import Entry
from featforge.evaluation.runner.isolation import Worker
from featforge.experiment.cache import digest
from featforge.experiment.datasets import slug
from featforge.experiment.rows import Piece, as_piece, failed_rows
from featforge.experiment.running import Call
from featforge.experiment.stages.real import Evaluation

if TYPE_CHECKING:
    from featforge.problems.splits.truth import VariantTable

EXAMPLE_ROWS = 300

Record = dict[str, Any]


class Attempts:
    """Keeps each selection in the cache, and gives a selector that is killed another try."""

    def __init__(self, call: Call, worker: Worker, attempts: int) -> None:
        self.call, self.worker, self.attempts = call, worker, attempts

    def log(self, entry: Entry) -> Path:
        """Return where a selector's own output and tracebacks go, within the results folder."""
        return Path("logs", "selectors", self.call.job.folder, f"{slug(entry.name)}.log")

    def failures(self, entry: Entry, piece: Piece) -> list[dict[str, str]]:
        """Return a note of each failure among a selector's rows."""
        where = {"selector": entry.name, "log": self.log(entry).as_posix()}
        return [
            where
            | {"dataset": row.get("dataset") or f"problems planted in {row['table']}"}
            | {"status": row["status"], "message": row["message"]}
            for row in failed_rows(piece)
        ]

    def record(
        self,
        entry: Entry,
        name: str,
        select: Callable[[Worker | None, Path], Record],
        crashed: Callable[[str], Record],
    ) -> Record:
        """Return the cached record of that name, or else the one that `select` makes."""
        cache = self.call.cache
        # A failure stands only until the time limit changes.
        done, failed = f"{name}.json", f"{name}.{digest(entry.time_limit)}.failed.json"
        record = cache.get(done) or cache.get(failed)
        if record is None:
            print(f"Selecting: {name}", flush=True)
            record = self._attempt(entry, cache.folder / f"{name}.last-attempt", select, crashed)
            cache.put(done if record["status"] == "ok" else failed, record)
        return record

    def _attempt(
        self,
        entry: Entry,
        mark: Path,
        select: Callable[..., Record],
        crashed: Callable[..., Record],
    ) -> Record:
        from featforge.evaluation.records import was_killed

        attempt, log = self.call.attempt, self.call.results / self.log(entry)
        # A scheduler kills the whole job, which leaves nobody to write the status row. So the
        # last attempt leaves a mark, and the job is started once more to find it.
        if attempt > self.attempts and mark.exists():
            message = f"the job was killed in each of {self.attempts} attempts, for time or memory"
            write_text(log, f"{message}\n")
            return crashed(message)
        mark.unlink(missing_ok=True)
        if attempt >= self.attempts:
            write_text(mark, "")
        # Our own selectors are spared a second process and its imports, until one has failed.
        trusted = attempt == 1 < self.attempts and not (entry.targets() or entry.time_limit)
        log.parent.mkdir(parents=True, exist_ok=True)
        record = select(None if trusted else self.worker, log)
        mark.unlink(missing_ok=True)
        if was_killed(record) and attempt < self.attempts:
            raise ChildProcessError(
                f"{entry.name}: {record['message']} (attempt {attempt} of {self.attempts})"
            )
        return record


class Evaluator:
    """Makes one seed's pieces of the tidy files. It imports nothing heavy if all are cached."""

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

    def scores(self) -> dict[str, tuple[str, Piece]]:
        """Return each selector's rows, with their name in the cache."""
        job = self.job
        names = {entry.name: job.scores_name(entry, self.digests) for entry in job.entries}
        pieces = {selector: self.cache.get(name) for selector, name in names.items()}
        records = {
            entry.name: {variant: self._select(entry, variant) for variant in self.digests}
            for entry in job.entries
            if pieces[entry.name] is None
        }
        if records:
            from featforge.evaluation.scoring import score

            print(f"Scoring {', '.join(records)}", flush=True)
            y = self.dataset.table[1]
            frames = score(records, self.tables, y, job.seed, **self.dataset.scoring())._asdict()
            for selector in records:
                own = {name: rows[rows["selector"] == selector] for name, rows in frames.items()}
                pieces[selector] = as_piece(self.dataset.name, **own)
                self.cache.put(names[selector], pieces[selector])
        return {selector: (names[selector], pieces[selector]) for selector in names}

    def description(self) -> tuple[str, Piece]:
        """Return the seed's rows of columns.csv, splits.csv and examples.csv, and their name."""
        name = self.job.tables_name(self.digests)
        return name, self.cache.fetch(name, self._describe)

    def _select(self, entry: Entry, variant: str) -> Record:
        from featforge.evaluation.records import select, unfinished

        if entry.name in self.dataset.skipped:
            return unfinished("skipped", "the config skips it on this dataset")

        def choose(worker: Worker | None, log: Path) -> Record:
            tables, y = {variant: self.tables[variant]}, self.dataset.table[1]
            options = {"log": log, "worker": worker, **self.dataset.selecting()}
            return select(entry, tables, y, self.job.seed, **options)[variant]

        name = self.job.selection_name(entry, variant, self.digests)
        return self.attempts.record(entry, name, choose, lambda why: unfinished("crashed", why))

    def _describe(self) -> Piece:
        import pandas as pd

        from featforge.problems.splits.protocol import split_rows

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
        test = set(split_rows(y, seed, self.dataset.task)[1].tolist())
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
