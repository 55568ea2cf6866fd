"""What is bundled, and whom it is from. Listing the datasets imports nothing heavy."""

from pathlib import Path
from typing import NamedTuple

# Raise it when a table's columns are typed, filled or grouped in another way.
TABLE_VERSION = 2
# The values of `split`. The first keeps replicates and groups together.
SPLITS = ("grouped", "random")


class Dataset(NamedTuple):
    """A bundled dataset. `columns` doesn't count the target, which comes last in the file.

    `paper` is 1 or 2 if that paper uses it. `note` keeps it from being mistaken for another table.
    """

    title: str
    file: str
    rows: int
    columns: int
    credit: str
    doi: str | None
    paper: int | None
    task: str = "classification"
    repeated_rows: int = 0
    dependence: str | None = None  # why rows that differ are not independent either
    note: str = ""

    @property
    def path(self) -> Path:
        """Where the file is installed."""
        return Path(__file__).parent / "bundled" / self.file

    @property
    def leak(self) -> str | None:
        """Why a random split of its rows may flatter a model."""
        return say_repeats(self.repeated_rows) if self.repeated_rows else self.dependence

    @property
    def leak_note(self) -> str:
        """What to say of a split that doesn't allow for its leak."""
        return (
            f"The split takes the rows as independent, but {self.leak}, which flatters the scores."
        )


def say_repeats(rows: int) -> str:
    """Say how many rows are copies."""
    return "1 row repeats another" if rows == 1 else f"{rows} rows repeat another"


_LJUBLJANA = "Zwitter and Soklic, Institute of Oncology, Ljubljana"
_FIRST_PAPER = (
    ("Iris", "iris.csv", 150, 4, "Fisher", "C56C76"),
    ("Wine", "wine.csv", 178, 13, "Aeberhard and Forina", "C5PC7J"),
    ("WDBC", "wdbc.csv", 683, 9, "Wolberg", "C5HP4Z"),
    ("Dermatology", "dermatology.csv", 358, 34, "Ilter and Güvenir", "C5FK5P"),
    ("Vehicle", "vehicle.csv", 846, 18, "Mowforth and Shepherd, Turing Institute", "C5HG6N"),
    (
        "Image Segmentation",
        "segmentation.csv",
        2310,
        19,
        "Vision Group, University of Massachusetts",
        "C5GP4N",
    ),
    ("Movement Libras", "libras.csv", 360, 90, "Dias, Peres and Bíscaro", "C5GC82"),
)
_SECOND_PAPER = (
    ("Australian", "australian.arff", 690, 14, "Quinlan", "C59012"),
    ("Breast-cancer", "breast-cancer.arff", 286, 9, _LJUBLJANA, "C51P4M"),
    ("Cleve", "cleve.arff", 303, 13, "Janosi, Steinbrunn, Pfisterer and Detrano", "C52P4X"),
    ("Crx", "crx.arff", 690, 15, "Quinlan", "C5FS30"),
    ("German", "german.arff", 1000, 20, "Hofmann", "C5NC77"),
    ("Heart", "heart.arff", 270, 13, "The Statlog project", "C57303"),
    ("Hepatitis", "hepatitis.arff", 155, 19, "Gong (donor)", "C5Q59J"),
    ("Labor", "labor.arff", 57, 16, "Labour Canada and Matwin", "C5CP4Q"),
    ("Lymphography", "lymphography.arff", 148, 18, _LJUBLJANA, "C54598"),
    ("Pima", "pima.arff", 768, 8, "NIDDK and Sigillito", None),
    ("Tic-tac-toe", "tic-tac-toe.arff", 958, 9, "Aha", "C5688J"),
)

_CLASSIFICATION = (
    ("Sonar", "sonar.csv.gz", 208, 60, "Gorman and Sejnowski", "C5T01Q"),
    ("Ionosphere", "ionosphere.csv.gz", 351, 34, "Sigillito, Wing, Hutton and Baker", "C5W01B"),
    ("Spambase", "spambase.csv.gz", 4601, 57, "Hopkins, Reeber, Forman and Suermondt", "C53G6X"),
    ("QSAR biodegradation", "qsar_biodeg.csv.gz", 1055, 41, "Mansouri et al.", "C5H60M"),
    ("Parkinsons", "parkinsons.csv.gz", 195, 22, "Little et al.", "C59C74"),
    ("Landsat Satellite", "satimage.csv.gz", 6435, 36, "Srinivasan", "C55887"),
)
_REGRESSION = (
    ("Concrete", "concrete.csv.gz", 1030, 8, "Yeh", "C5PK67"),
    ("White wine quality", "wine_quality_white.csv.gz", 4898, 11, "Cortez et al.", "C56S3T"),
    ("Energy efficiency", "energy.csv.gz", 768, 8, "Tsanas and Xifara", "C51307"),
    ("Tecator", "tecator.csv.gz", 215, 100, "Tecator AB (Infratec Food and Feed Analyzer)", None),
)
_REPEATED_ROWS = {"iris": 3, "wdbc": 234, "segmentation": 224, "libras": 30, "breast-cancer": 14}
_REPEATED_ROWS |= {"ionosphere": 1, "spambase": 391, "qsar_biodeg": 3, "concrete": 25}
_REPEATED_ROWS |= {"wine_quality_white": 937, "tecator": 22}
_DEPENDENCE = {
    "parkinsons": "each person has about 6 rows",
    "satimage": "rows are overlapping patches of one image",
}
_NOTES = {
    "wdbc": "WDBC is the first paper's name for the original Wisconsin breast cancer table, with 9 "
    "columns. It is not the diagnostic table with 30.",
}


def _catalogue(entries: tuple, paper: int | None, task: str) -> dict[str, Dataset]:
    found = {}
    for title, file, rows, columns, credit, record in entries:
        name, doi = file.partition(".")[0], record and f"10.24432/{record}"
        about = _REPEATED_ROWS.get(name, 0), _DEPENDENCE.get(name), _NOTES.get(name, "")
        found[name] = Dataset(title, file, rows, columns, credit, doi, paper, task, *about)
    return found


DATASETS = {
    **_catalogue(_FIRST_PAPER, 1, "classification"),
    **_catalogue(_SECOND_PAPER, 2, "classification"),
    **_catalogue(_CLASSIFICATION, None, "classification"),
    **_catalogue(_REGRESSION, None, "regression"),
}
