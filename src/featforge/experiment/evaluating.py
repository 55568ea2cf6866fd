"""Running an evaluation job so that nothing finished is lost or made twice."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from featforge._files import write_text
from featforge.augment.recipe import Recipe
from featforge.augment.variants import original_table
from featforge.evaluation import records as selecting
from featforge.evaluation.records import Record
from featforge.evaluation.runner.entries import Entry
from featforge.experiment import tidy
from featforge.experiment.datasets import slug
from featforge.experiment.jobs import checksum, digest, read_json, write_json
from featforge.experiment.stages import Evaluation
from featforge.problems.splits.truth import VariantTable


class Evaluator:
    """Selects and scores whatever a job's folder in `work/` doesn't hold yet."""

    def __init__(self, job: Evaluation) -> None:
        self.job, self.dataset = job, job.dataset
        X, self.y = job.dataset.table
        settings = job.dataset.settings
        self.variants = {
            "original": VariantTable(original_table(X, settings["leftover"], job.dataset.exclude))
        }
        self.digests = {"original": digest(job.spec["source"])}
        for table in job.tables:
            recipe = Recipe.load(job.results / table.recipe)
            self.variants[table.variant] = VariantTable(recipe.apply(X), recipe)
            self.digests[table.variant] = digest([table.key, checksum(job.results / table.recipe)])

    def run(self) -> dict[str, Any]:
        """Finish the job, and return its notes: where the rows are, and what failed."""
        with selecting.Worker() as worker:
            records = {
                entry.name: {name: self._select(entry, name, worker) for name in self.variants}
                for entry in self.job.entries
            }
        failures = [
            {
                "dataset": self.dataset.name,
                "variant": variant,
                "seed": self.job.seed,
                "selector": entry.name,
                "status": record["status"],
                "message": record["message"],
                "log": self.job.selector_log(entry).as_posix(),
            }
            for entry in self.job.entries
            for variant, record in records[entry.name].items()
            if record["status"] not in ("ok", "skipped")
        ]
        return {"tables": self._describe(), "scores": self._score(records), "failures": failures}

    def _select(self, entry: Entry, variant: str, worker: selecting.Worker) -> Record:
        job = self.job
        if entry.name in self.dataset.skipped:
            return selecting.unfinished("skipped", "the config skips it on this dataset")
        key = digest([job.spec["selectors"][entry.name], self.digests[variant]])
        stem = job.results / job.work / slug(entry.name) / f"{variant}.{key}"
        done = Path(f"{stem}.json")
        # A failure stands only until the time limit changes.
        failed = Path(f"{stem}.{digest(entry.time_limit)}.failed.json")
        record = read_json(done) or read_json(failed)
        if record is None:
            print(f"Selecting with {entry.name} on {variant}", flush=True)
            record = self._attempt(entry, variant, worker, Path(f"{stem}.last-attempt"))
            write_json(done if record["status"] == "ok" else failed, record)
        return record

    def _attempt(self, entry: Entry, variant: str, worker: selecting.Worker, mark: Path) -> Record:
        job, attempts = self.job, self.dataset.settings["attempts"]
        # A scheduler kills the whole job, which leaves nobody to write the status row. So the
        # last attempt leaves a mark, and the job is started once more to find it.
        if job.attempt > attempts and mark.exists():
            message = f"the job was killed in each of {attempts} attempts, for time or memory"
            write_text(job.results / job.selector_log(entry), f"{variant}: {message}\n")
            return selecting.unfinished("crashed", message)
        mark.unlink(missing_ok=True)
        if job.attempt >= attempts:
            write_text(mark, "")
        log = job.results / job.selector_log(entry)
        tables = {variant: self.variants[variant]}
        record = selecting.select(entry, tables, self.y, job.seed, log=log, worker=worker)[variant]
        mark.unlink(missing_ok=True)
        if selecting.was_killed(record) and job.attempt < attempts:
            raise ChildProcessError(
                f"{entry.name} on {variant}: {record['message']} "
                f"(attempt {job.attempt} of {attempts})"
            )
        return record

    def _describe(self) -> str:
        """Write the rows that describe the tables, which all of a seed's jobs share."""
        job = self.job
        name = job.work / f"tables.{digest([self.dataset.name, self.digests])}.json"
        if not job.output(name).exists():
            frames = tidy.describe_tables(self.variants, self.y, job.seed)
            write_json(job.results / name, tidy.as_text(frames, self.dataset.name))
        return name.as_posix()

    def _score(self, records: Mapping[str, Mapping[str, Record]]) -> dict[str, str]:
        """Write each selector's rows, and return the files' names."""
        job, settings = self.job, self.dataset.settings
        names = {}
        for selector, own in records.items():
            key = digest([self.dataset.name, selector, own, self.digests, job.spec["scoring"]])
            names[selector] = job.work / slug(selector) / f"scores.{key}.json"
        missing = {name: records[name] for name in names if not job.output(names[name]).exists()}
        if missing:
            from featforge.evaluation.scoring import score

            print(f"Scoring {', '.join(missing)}", flush=True)
            scoring = {key: settings[key] for key in ("classifier", "metric")}
            frames = score(missing, self.variants, self.y, job.seed, **scoring)._asdict()
            for selector in missing:
                rows = {name: rows[rows["selector"] == selector] for name, rows in frames.items()}
                write_json(job.results / names[selector], tidy.as_text(rows, self.dataset.name))
        return {selector: name.as_posix() for selector, name in names.items()}
