"""How to cite a result. CITATION.cff has the same references, but isn't installed."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from featforge import __version__
from featforge.data.catalogue import DATASETS
from featforge.reporting import labels
from featforge.reporting.export.latex import escape
from featforge.reporting.standings import is_judged

_MOST_NAMED = 4
_SOFTWARE = """@misc{featforge,
  title = {featforge},
  author = {{The featforge developers}},
  note = {Software, version %s}
}"""
_TABLE = """@misc{%s,
  title = {{%s}},
  author = {{%s}},
  howpublished = {UCI Machine Learning Repository},
  doi = {%s}
}"""
_METHODS = """@inproceedings{lensen2018benchmark,
  title = {Automatically Evolving Difficult Benchmark Feature Selection Datasets with Genetic Programming},
  author = {Lensen, Andrew and Xue, Bing and Zhang, Mengjie},
  booktitle = {GECCO '18: Genetic and Evolutionary Computation Conference},
  year = {2018},
  doi = {10.1145/3205455.3205552}
}

@inproceedings{lensen2018redundant,
  title = {Generating Redundant Features with Unsupervised Multi-tree Genetic Programming},
  author = {Lensen, Andrew and Xue, Bing and Zhang, Mengjie},
  booktitle = {Genetic Programming: 21st European Conference, EuroGP 2018},
  year = {2018},
  pages = {84--100}
}"""  # noqa: E501


def cite(scores: pd.DataFrame, notes: Iterable[str], record: Mapping[str, Any]) -> str:
    """Return a sentence in LaTeX that says what was run, and the BibTeX entries that it cites."""
    version = (record.get("versions") or {}).get("featforge", __version__)
    evolved = not set(scores.get("variant", ())) <= {"original", "linear", "noise", "trimmed"}
    by_version: dict[str, list[str]] = {}
    for title, number in versions_of(scores).items():
        by_version.setdefault(number, []).append(title)
    groups = sorted(by_version.items(), key=lambda item: len(item[1]))
    versions = [f"version {number} of {labels.listed(titles, 99)}" for number, titles in groups]
    if groups and len(groups[-1][1]) > _MOST_NAMED:
        versions[-1] = f"version {groups[-1][0]} of {'the others' if groups[1:] else 'each'}"
    sentences = [
        escape(labels.caveat(notes)),
        rf"We compared the selectors with featforge {escape(version)}~\cite{{featforge}},"
        f" on {escape(_problems(scores))}.",
        r"The redundant columns were evolved by the methods of Lensen, Xue and"
        r" Zhang~\cite{lensen2018benchmark,lensen2018redundant}." * evolved,
        escape(f"Of featforge's selectors we used {'; '.join(versions)}.") * bool(versions),
    ]
    entries = [_SOFTWARE % version, *[_METHODS] * evolved]
    if is_judged(scores):
        tables = {name: DATASETS[name] for name in scores["table"].unique()}
        cited = (rf"{escape(table.title)}~\cite{{{name}}}" for name, table in tables.items())
        sentences.append(f"Its tables are {labels.listed(cited, 99)}.")
        entries += [
            _TABLE % (name, escape(table.title), escape(table.credit), table.doi)
            for name, table in tables.items()
        ]
    return "\n\n".join([labels.sentences(sentences), *entries]) + "\n"


def versions_of(scores: pd.DataFrame) -> dict[str, str]:
    """Return the version of each built-in and rival that made some rows, by title."""
    if "version" not in scores:
        return {}
    rows = scores[scores["role"].isin(["built-in", "rival"])].drop_duplicates("selector")
    cast = labels.Cast(dict(zip(rows["selector"], rows["role"], strict=True)))
    versions = zip(rows["selector"], rows["version"].fillna(""), strict=True)
    return {cast.title(name): str(v) for name, v in versions if v}


def _problems(scores: pd.DataFrame) -> str:
    rows = scores[~scores["twin"].astype(bool)] if "twin" in scores else scores
    if "suite" in rows and (places := rows.loc[rows["suite"].fillna("") != ""]).size:
        return labels.listed(
            f"the {track} track of its suite {suite}{f', draw {draw}' if draw else ''}"
            + (
                f" ({labels.count(own['problem'].nunique(), 'problem')})"
                if "problem" in own
                else ""
            )
            for (suite, track, draw), own in places.groupby(["suite", "track", "draw"])
        )
    if "problem" in rows:
        count = labels.count(rows["problem"].nunique(), "planted problem")
        return f"{count} modelled on {labels.listed(rows['table'].unique())}"
    splits = labels.count(rows["seed"].nunique(), "split")
    return f"{splits} of {labels.listed(rows['dataset'].unique())}, with the real labels"
