"""What would flatter a score: rows that aren't independent, and columns that name the rows.

Everything here reads a table's `values`: floats, with NaN for gaps and a code for each category.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

_ID_WORDS = {"id", "uid", "key", "serial", "accession", "barcode", "mrn"}
_UNITS = {"case", "index", "participant", "patient", "person", "record", "row", "sample"}
_UNITS |= {"specimen", "subject"}
_DATE_WORDS = {"date", "datetime", "timestamp"}
# A column with fewer values than these is a category, such as a site.
_FEW_VALUES, _MANY_VALUES = 10, 15
_FEW_ROWS = 12
# No data is coded by nines or eights, as in -999.9 and 998, or by the end of an integer's range.
_NINES = [10**digits - 1 for digits in range(3, 10)]
_CODES = [n + step for n in _NINES for step in (0.99, 0.9, 0, -1, -2, -n // 9)]
_CODES += [2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31]

# Replicates are this many times closer to each other than to any other row.
_GAP = 3
# The share of the rows that must have them. Agreement in measurements is the stronger sign.
_LEAST_SHARE, _LEAST_MEASURED = 0.2, 0.03
_MOST_REPLICATES, _PROBED_ROWS = 50, 400
# A longer table is projected on a few directions, so that a tree can find neighbours.
_LONG, _DIRECTIONS = 10_000, 8


# Rows that belong together


def row_numbers(values: np.ndarray) -> np.ndarray:
    """Number the distinct rows from 0, as they first appear. A gap equals a gap."""
    rows = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0.0))
    as_bytes = rows.view(f"V{rows[0].nbytes}").ravel()
    return pd.factorize(np.unique(as_bytes, return_inverse=True)[1])[0]


def repeat_by_chance(values: np.ndarray, numbers: np.ndarray) -> bool:
    """Say whether the columns have so few values that independent rows would repeat.

    They do if the distinct rows fill half of the combinations that their values allow. Copying
    rows doesn't change that share.
    """
    from scipy.linalg import qr

    _, first, copies = np.unique(numbers, return_index=True, return_counts=True)
    codes = np.column_stack([np.unique(c, return_inverse=True)[1] for c in values[first].T])
    if codes.max() >= max(_FEW_VALUES, len(first) / 2):
        return False
    # A copy of a column, or the last of a set of indicators, allows no new combination.
    triangle, order = qr(codes - codes.mean(axis=0), mode="r", pivoting=True)
    free = order[: np.count_nonzero(np.abs(np.diag(triangle)) > 1e-6)]
    agreeing = [np.sum((np.bincount(codes[:, c]) / len(first)) ** 2) for c in free]
    # If every row is there twice, say, then only a full factorial design is no copy.
    needed = 0.9 if np.gcd.reduce(copies) > 1 else 0.5
    return bool(len(first) * np.prod(agreeing) >= needed)


def near_copies(points: np.ndarray, target: np.ndarray) -> np.ndarray | None:
    """Number the sets of distinct rows that are far closer than the table's spacing explains.

    They are sought in all columns, and then without those in which replicates may differ: columns
    of few values, such as the visit, or any one column.
    """
    # Rows that differ in one column alone lie on a line, where a jump is no surprise.
    found = _replicates(points, 1, _LEAST_SHARE)
    measured = np.count_nonzero(np.diff(np.sort(_probed(points), 0), axis=0), axis=0) > _FEW_VALUES
    if found is None and measured.sum() > 2:
        found = _replicates(points[:, measured], 0.75 * measured.sum(), _LEAST_MEASURED)
    if found is None and measured.sum() > 4:
        found = _equal_but_for_one(points, target)
    return found


def _equal_but_for_one(points: np.ndarray, target: np.ndarray) -> np.ndarray | None:
    """Number the rows that are equal but for one column, if enough of them share their target.

    Where the target differs, the column is a setting that was varied on purpose.
    """
    hashes = pd.util.hash_array(points.ravel()).reshape(points.shape)
    hashes *= 2 * np.arange(points.shape[1], dtype=np.uint64) + 1
    hashes -= (hashes.sum(axis=1) + pd.util.hash_array(target))[:, None]
    hashes.sort(axis=0)
    repeats = np.mean(hashes[1:] == hashes[:-1], axis=0)
    if repeats.max() < _LEAST_MEASURED:
        return None
    return row_numbers(np.delete(points, repeats.argmax(), axis=1))


def _replicates(points: np.ndarray, differing: float, least: float) -> np.ndarray | None:
    """Number the replicates, if the share `least` of the rows has more than chance explains.

    A row has replicates if its distances to its nearest rows jump by a factor `_GAP`, and it
    differs from the nearest in over `differing` columns. Among independent rows that fill d
    dimensions, a jump has a chance of about `_GAP` ** -d. Skewed or discrete columns add to that,
    as the same columns show when each is shuffled.
    """
    most, random = min(_MOST_REPLICATES, len(points) // 5), np.random.default_rng(0)
    if most < 3:
        return None
    share, distances = _share_with_replicates(points, most, differing)
    # The rows within a radius double when it grows by 2 ** (1 / d).
    growth = np.median(np.log2(distances[:, -1] / distances[:, most - 1]))
    chance = 2 * _GAP ** -(1 / np.clip(growth, 0.01, 1))
    unexplained = share - chance - max(least, 4 * np.sqrt(chance / len(distances)))
    if unexplained < 0:
        return None
    shuffled = np.unique(random.permuted(points, axis=0), axis=0)
    if unexplained < 1.5 * _share_with_replicates(shuffled, most, differing)[0]:
        return None
    if len(points) > _LONG and points.shape[1] > _DIRECTIONS:
        points = points @ random.normal(size=(points.shape[1], _DIRECTIONS))
    largest = _count_replicates(distances[:, :most]).max()
    distances, neighbours = _nearest(points, points, min(most, 2 * largest + 1), "auto")
    within = np.arange(distances.shape[1]) < _count_replicates(distances)[:, None]
    # Where two sets happen to lie close there is no jump, so the usual distance counts too.
    rows, ranks = np.nonzero(within | (distances < 1.5 * np.median(distances[within])))
    return _components(rows, neighbours[rows, ranks], len(points))


def joined(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Number the groups that arise if rows stay together whenever either numbering says so."""
    return pd.factorize(_components(one, other + len(one), 2 * len(one))[one])[0]


def says_whose(name: Any, column: pd.Series, points: np.ndarray, target: np.ndarray) -> bool:
    """Say whether a column that no selector sees tells whose each row is.

    It has many values, some of them shared, and either an identifier's name or rows that are alike
    in `points`. An outcome fails that: the next value's rows are as alike, or among categories the
    rows with the same target are.
    """
    codes, values = pd.factorize(column, sort=True)
    if not _FEW_VALUES <= len(values) < column.count():
        return False
    # A count that starts again, as in each class or each joined file, is no proof by its name.
    if _named_as_identifier(name) and np.mean(np.diff(codes) == 1) < 0.8:
        return True
    if len(values) < _MANY_VALUES or column.dtype.kind == "M":
        return False
    if column.dtype.kind not in "iuf":
        # "stage 9" comes before "stage 10".
        numbers = pd.Series(values).astype(str).str.extract(r"(-?[0-9]+)")[0].astype(float)
        codes = np.append(numbers.fillna(0).rank(method="first"), -1)[codes]
        classes = target.dtype.kind == "i"
        strata = target if classes else pd.qcut(target, 10, labels=False, duplicates="drop")
        points = points - pd.DataFrame(points).groupby(strata).transform("mean").to_numpy()
    rows, same = _by_value(codes)
    spread = points[rows].std(axis=0)
    # Squared steps from row to row, which average 1 by chance: in each column, and in all together.
    steps = np.diff(points[rows][:, spread > 1e-9] / spread[spread > 1e-9], axis=0) ** 2 / 2
    if not steps.size:
        return False
    steps = np.column_stack([steps, steps.mean(axis=1)])
    between = np.minimum(steps[~same].mean(axis=0), 1)
    # The luckiest of so many columns lowers the log of its mean step by less than this.
    error = steps.std(axis=0) / np.maximum(steps.mean(axis=0), 1e-9) / np.sqrt(same.sum())
    luck = error * (4 + np.sqrt(2 * np.log(steps.shape[1])))
    alike = steps[same].mean(axis=0) < np.minimum(0.8, np.exp(-luck)) * between
    # A column with a few rare values is all luck.
    return bool((alike & (between > 0.5) & (luck < 3)).any())


def _probed(points: np.ndarray) -> np.ndarray:
    return points[:: -(-len(points) // _PROBED_ROWS)]


def _share_with_replicates(
    points: np.ndarray, most: int, differing: float
) -> tuple[float, np.ndarray]:
    """Return that share of a sample of the rows, and their distances to `2 * most` neighbours."""
    probed = _probed(points)
    distances, neighbours = _nearest(points, probed, min(2 * most, len(points) - 1), "brute")
    apart = np.count_nonzero(points[neighbours[:, 0]] != probed, axis=1) > differing
    return float(np.mean(apart & (_count_replicates(distances[:, :most]) > 0))), distances


def _nearest(
    points: np.ndarray, queries: np.ndarray, count: int, algorithm: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances and positions of the rows nearest to some, without those themselves."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=count + 1, algorithm=algorithm).fit(points)
    distances, neighbours = search.kneighbors(queries)
    # Less than this is rounding.
    return np.maximum(distances[:, 1:], 1e-6), neighbours[:, 1:]


def _count_replicates(distances: np.ndarray) -> np.ndarray:
    """Count each row's neighbours before the last jump in their distances."""
    jumps = distances[:, 1:] > _GAP * distances[:, :-1]
    return (jumps * np.arange(1, distances.shape[1])).max(axis=1)


def _components(one: np.ndarray, other: np.ndarray, size: int) -> np.ndarray:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(one)), (one, other)), shape=(size, size))
    return connected_components(links, directed=False)[1]


def _by_value(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sort the rows by their codes, and flag each that has the code of the next."""
    present = np.flatnonzero(codes >= 0)
    # Within a value, rows come in an order that has nothing to do with the file's.
    rows = present[np.lexsort((present * 0.6180339887 % 1, codes[present]))]
    return rows, np.diff(codes[rows]) == 0


# Columns that give the target away


def numbers_rows(name: Any, values: np.ndarray, classes: np.ndarray | None) -> bool:
    """Say whether whole numbers count the rows, of the table or of each class. No date does."""
    present = ~np.isnan(values)
    if (values[present] != np.trunc(values[present])).any():
        return False
    values, named = values[present], _named_as_identifier(name)
    distinct, steps = np.unique(values), np.diff(values)
    if len(distinct) < _FEW_VALUES or (not named and _holds_dates(name, distinct)):
        return False
    repeats, allowed = len(values) - len(distinct), max(1, len(values) / 10)
    if repeats > allowed:
        if classes is None or not (named or np.mean(steps == 1) >= 0.8):
            return False
        return len(values) - len(np.unique(values + 1j * classes[present])) <= allowed
    gaps = np.diff(distinct)
    # Measurements that lie this close together would often be equal.
    adjacent = np.count_nonzero(gaps == 1) - 4 * max(repeats - 1, 0)
    if named or 0.15 < np.mean(steps > 0) < 0.85:
        return named or bool(adjacent >= max(20, len(gaps) / 2))
    if adjacent >= min(20, 0.8 * len(gaps)):
        return True
    # Numbers that rise with wider gaps may be a setting or a measurement. They are suspect only in
    # a table that is sorted by class, and if they go in tens, have one length, or never tie.
    if classes is None or np.count_nonzero(np.diff(classes)) > 2 * classes.max():
        return False
    if np.mean(gaps == np.median(gaps)) >= 0.9:
        return np.median(gaps) in (10, 100, 1000)
    one_length = distinct[0] >= 1000 and distinct[-1] < 10 * distinct[0]
    return not repeats and bool(one_length or len(values) ** 2 > 4 * np.ptp(distinct))


def names_groups(
    name: Any, values: np.ndarray, target: np.ndarray, ordered: bool, n_columns: int
) -> bool:
    """Say whether many values each hold a few rows with one target, in no order.

    A dose that decides the class has an order, and a site has many rows. The wider the table, the
    more evidence is needed, since some column may look so by luck.
    """
    codes, distinct = pd.factorize(values, sort=True)
    named, present = _named_as_identifier(name), np.count_nonzero(codes >= 0)
    most = np.inf if named else _FEW_ROWS * len(distinct)
    if len(distinct) < _MANY_VALUES or not 1.5 * len(distinct) <= present <= most:
        return False
    rows, same = _by_value(codes)
    steps = np.diff(target[rows])
    if target.dtype.kind == "i":
        unlike, chance = steps != 0, 1 - np.sum((np.bincount(target[rows]) / len(rows)) ** 2)
        clashes = float(chance)
    else:
        unlike, chance, clashes = steps**2, 2 * np.var(target[rows]), 0.5
    within = unlike[same].mean()
    between = unlike[~same].mean() if ordered and not named else chance
    # Rows that share a measurement or a district are often somewhat alike, so they must be equal.
    share = 0.2 if named or (not ordered and present <= 5 * len(distinct)) else 0.03
    enough = same.sum() * clashes >= 8 + 1.5 * np.log(n_columns)
    return bool(enough and between > chance / 2 and within < share * min(between, chance))


def digits_of(column: pd.Series) -> np.ndarray:
    """Return the number in each row's category, such as 7 in P07, or NaN unless all have one."""
    digits = column.cat.categories.astype(str).str.replace(r"[^0-9]", "", regex=True).str[-15:]
    if (digits == "").any():
        return np.full(len(column), np.nan)
    return np.append(digits.to_numpy(float), np.nan)[column.cat.codes]


def no_data_codes(values: np.ndarray) -> Iterator[tuple[int, float]]:
    """Yield each column, and value, in which a code such as -999 lies far from all the others."""
    for sign, listed in ((-1, [*_CODES, 99, 99.9, 99.99]), (1, _CODES)):
        codes = np.array(listed, np.float32)
        extremes = np.fmax.reduce(sign * values, axis=0).clip(0, 2**32).astype(np.float32)
        for place in np.flatnonzero(np.isin(extremes, codes)):
            signed = sign * values[~np.isnan(values[:, place]), place]
            coded = np.isin(signed.clip(0).astype(np.float32), codes)
            found, rest = signed[coded], signed[~coded]
            # One 999 or -99 may be a measurement, but one -999 hardly is.
            if not len(rest) or (len(found) == 1 and sign * found[0] > -999):
                continue
            far = (found - rest.max() > np.ptp(rest)) | (sign < 0 and rest.max() <= 0)
            yield from ((int(place), sign * code) for code in np.unique(found[far]))


def counts_time(name: Any, values: np.ndarray) -> bool:
    """Say whether numbers are named as dates, and are too large for anything like days or years.

    They may be a spreadsheet's serial numbers, 20240531, or seconds since 1970.
    """
    return bool(_DATE_WORDS.intersection(_words(name)) and np.fmin.reduce(values) >= 10_000)


def _words(name: Any) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(name))]


def _named_as_identifier(name: Any) -> bool:
    words = _words(name)
    rest = [word for word in words if word not in ("no", "nr", "num", "number", "code")]
    bare = len(rest) == 1 and not re.search(r"\d", str(name))
    unit = bare and rest[0].removesuffix("id") in _UNITS
    return unit or bool(words and words[-1] in _ID_WORDS)


def _holds_dates(name: Any, distinct: np.ndarray) -> bool:
    """Go by the name, or by values such as 1987, 198705, 19870523 or seconds since 1970."""
    if {*_DATE_WORDS, "year", "yr"} & {word.removesuffix("s") for word in _words(name)}:
        return True
    if distinct[0] >= 1e8 and not (np.diff(distinct) % 60).any():
        return True
    for unit in (1, 100, 10_000):
        if distinct[0] // unit >= 1500 and distinct[-1] // unit <= 2100:
            return unit == 1 or bool(np.isin(distinct * 100 // unit % 100, range(1, 13)).all())
    return False
