"""What is bundled, and whom it is from. Listing the datasets imports nothing heavy."""

from pathlib import Path
from typing import NamedTuple


class Dataset(NamedTuple):
    """A bundled dataset. `columns` doesn't count the class, which comes last in the file."""

    title: str
    file: str
    rows: int
    columns: int
    credit: str
    doi: str | None
    paper: int

    @property
    def path(self) -> Path:
        """Where the file is installed."""
        return Path(__file__).parent / "bundled" / self.file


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

DATASETS = {
    Path(file).stem: Dataset(title, file, rows, columns, credit, doi and f"10.24432/{doi}", paper)
    for paper, entries in enumerate((_FIRST_PAPER, _SECOND_PAPER), start=1)
    for title, file, rows, columns, credit, doi in entries
}
