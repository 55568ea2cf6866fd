"""The jobs of one dataset: augment it, evaluate selectors on it, and store the scores."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from featforge.augment.versions import VERSIONS
from featforge.evaluation.registry import AUDIT_VERSION, PROTOCOL_VERSION, SCORES_VERSION
from featforge.evaluation.runner.entries import Entry, code_fingerprint
from featforge.experiment import costs
from featforge.experiment.datasets import Dataset, slug
from featforge.experiment.jobs import Job
from featforge.selection.catalogue import BUILT_IN

STORE_FORMAT = 1


class Augmentation(Job):
    """Makes one variant of a dataset with one seed."""

    bulky = True

    def __init__(self, results: Path, dataset: Dataset, seed: int, variant: str) -> None:
        self.dataset, self.seed, self.variant = dataset, seed, variant
        search = dataset.search(variant)
        spec = dataset.source() | search
        spec |= {"variant": variant, "seed": seed, "version": VERSIONS[variant]}
        if search["fit_rows"] == "train" or variant == "adversarial":
            spec["split"] = PROTOCOL_VERSION
        name = f"{dataset.slug}/{variant}/seed-{seed}"
        cost = costs.augmentation(dataset.shape, variant, search)
        super().__init__(results, "augment_table", name, spec, (), *cost)
        self.table = Path("augmented", f"{name}.csv")
        self.recipe = Path("augmented", f"{name}.recipe.json")


class Evaluation(Job):
    """Runs and scores some selectors on every variant of a dataset with one seed.

    The built-in selectors share a job, since most take less time than starting one. Each
    selection is kept in `work/` under a digest of its own, and is never made twice.
    """

    bulky = True

    def __init__(
        self,
        tables: Sequence[Augmentation],
        results: Path,
        dataset: Dataset,
        seed: int,
        batch: str,
        fingerprints: dict[str, str],
    ) -> None:
        self.tables, self.dataset, self.seed = tables, dataset, seed
        self.entries = [entry for entry in dataset.entries if entry.name in fingerprints]
        spec = {
            "source": dataset.source(),
            "seed": seed,
            "selectors": fingerprints,
            "time_limits": {entry.name: entry.time_limit for entry in self.entries},
            "scoring": [
                code_fingerprint(dataset.settings["classifier"]),
                dataset.settings["metric"],
                SCORES_VERSION,
            ],
        }
        name = f"{dataset.slug}/seed-{seed}/{batch}"
        running = [entry for entry in self.entries if entry.name not in dataset.skipped]
        cost = costs.evaluation(dataset.shape, dataset.variants, running)
        blocks = dataset.settings["selectors"]
        limits = sum(blocks[entry.name].get("time_limit") or 0 for entry in running)
        time_limit = limits * (len(tables) + 1)
        super().__init__(results, "evaluate_selectors", name, spec, tables, *cost, time_limit)
        self.work = Path("work", dataset.slug, f"seed-{seed}")

    def selector_log(self, entry: Entry) -> Path:
        """Return where a selector's own output and tracebacks go, within the results folder."""
        folder = Path("logs", "selectors", self.dataset.slug, f"seed-{self.seed}")
        return folder / f"{slug(entry.name)}.log"

    def forget(self, *, failures_only: bool = False) -> None:
        super().forget()
        for entry in self.entries:
            folder = self.results / self.work / slug(entry.name)
            for path in folder.glob("*.failed.json" if failures_only else "*.json"):
                path.unlink()


class Audit(Job):
    """Measures how hard the created columns of one seed's variants are."""

    def __init__(self, tables: Sequence[Augmentation], dataset: Dataset, seed: int) -> None:
        self.tables, self.dataset, self.seed = tables, dataset, seed
        spec = {"name": dataset.name, "version": AUDIT_VERSION}
        cost = costs.audit(dataset.shape, [table.variant for table in tables])
        name = f"{dataset.slug}/seed-{seed}"
        super().__init__(tables[0].results, "audit_columns", name, spec, tables, *cost)
        self.rows = Path("work", name, "audit.json")


class Storage(Job):
    """Gathers a dataset's tidy rows into its store, and merges the stores."""

    def __init__(self, results: Path, dataset: Dataset) -> None:
        self.dataset = dataset
        self.evaluations: list[Evaluation] = []
        self.audits: list[Audit] = []
        batches, audit = _batches(dataset), dataset.settings["audit"]
        audited = [name for name in audit["variants"] or dataset.variants if name != "trimmed"]
        for place, seed in enumerate(dataset.seeds):
            table = cache(partial(Augmentation, results, dataset, seed))
            tables = list(map(table, dataset.variants))
            self.evaluations += [
                Evaluation(tables, results, dataset, seed, *batch) for batch in batches.items()
            ]
            if audited and place < audit["seeds"]:
                self.audits.append(Audit(list(map(table, audited)), dataset, seed))
        spec = {"name": dataset.name, "record": dataset.describe(), "format": STORE_FORMAT}
        cost = costs.storage(dataset.shape, dataset.variants, len(dataset.seeds))
        needs = [*self.evaluations, *self.audits]
        super().__init__(results, "store_scores", dataset.slug, spec, needs, *cost)


def _batches(dataset: Dataset) -> dict[str, dict[str, Any]]:
    """Share the selectors among jobs, and give each one's fingerprint."""
    batches: dict[str, dict[str, Any]] = {}
    for entry in dataset.entries:
        shared = entry.target in BUILT_IN
        batch = batches.setdefault("built-in" if shared else f"own-{slug(entry.name)}", {})
        batch[entry.name] = "skipped" if entry.name in dataset.skipped else entry.fingerprint()
    return batches
