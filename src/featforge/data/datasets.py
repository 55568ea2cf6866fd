"""Loading a bundled dataset."""

import pandas as pd

from featforge._errors import InputError
from featforge.data.catalogue import DATASETS
from featforge.data.tables import read_table


def load_dataset(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Load one of the 28 bundled datasets.

    Parameters
    ----------
    name : str
        In any letter case. The first paper's are iris, wine, wdbc, dermatology, vehicle,
        segmentation and libras. The second's are australian, breast-cancer, cleve, crx, german,
        heart, hepatitis, labor, lymphography, pima and tic-tac-toe. For classification there are
        also sonar, ionosphere, spambase, qsar_biodeg, parkinsons and satimage, and for regression
        concrete, wine_quality_white, energy and tecator.

    Returns
    -------
    X : DataFrame
        Nominal columns are categories, with every declared value in declared order.
    y : Series
        The target. ``X.attrs`` holds the dataset's ``title``, ``credit``, ``doi`` and ``task``,
        which is "classification" or "regression".
    """
    entry = DATASETS.get(str(name).strip().lower())
    if entry is None:
        raise InputError(f"no dataset is called {name!r}; choose from {', '.join(DATASETS)}")
    X, y = read_table(entry.path)
    X.attrs = {"title": entry.title, "credit": entry.credit, "doi": entry.doi, "task": entry.task}
    return X, y
