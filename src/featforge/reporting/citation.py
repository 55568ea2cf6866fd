"""How to cite a benchmark: a sentence, and its BibTeX entries."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from featforge import __version__
from featforge.data.catalogue import DATASETS
from featforge.evaluation.verdicts.comparisons import Kind
from featforge.reporting import labels
from featforge.reporting.export import escape
from featforge.reporting.standings import Standings

_MOST_NAMED = 4
# CITATION.cff has the same references, but isn't installed.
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


def cite(standings: Standings, caveat: str, record: Mapping[str, Any]) -> str:
    """Return a sentence in LaTeX that says what was run, and the BibTeX entries that it cites."""
    scores, version = standings.rows, (record.get("versions") or {}).get("featforge", __version__)
    entries = [_SOFTWARE % version]
    sentences = [
        escape(caveat),
        rf"We compared the selectors with featforge {escape(version)}~\cite{{featforge}},"
        f" on {escape(_problems(standings))}.",
    ]
    if not set(scores.get("variant", ())) <= {"original", "linear", "noise", "trimmed"}:
        entries.append(_METHODS)
        sentences.append(
            r"The redundant columns were evolved by the methods of Lensen, Xue and"
            r" Zhang~\cite{lensen2018benchmark,lensen2018redundant}."
        )
    if versions := _versions(scores):
        sentences.append(escape(f"Of featforge's selectors we used {'; '.join(versions)}."))
    if standings.kind is Kind.REAL_TRACK:
        tables = {name: DATASETS[name] for name in scores["table"].unique()}
        cited = (rf"{escape(table.title)}~\cite{{{name}}}" for name, table in tables.items())
        sentences.append(f"Its tables are {labels.listed(cited, 99)}.")
        entries += [
            _TABLE % (name, escape(table.title), escape(table.credit), table.doi)
            for name, table in tables.items()
        ]
    return "\n\n".join([labels.sentences(sentences), *entries]) + "\n"


def _versions(scores: pd.DataFrame) -> list[str]:
    by_version: dict[str, list[str]] = {}
    for title, number in labels.versions_of(scores).items():
        by_version.setdefault(number, []).append(title)
    groups = sorted(by_version.items(), key=lambda item: len(item[1]))
    versions = [f"version {number} of {labels.listed(titles, 99)}" for number, titles in groups]
    if groups and len(groups[-1][1]) > _MOST_NAMED:
        versions[-1] = f"version {groups[-1][0]} of {'the others' if groups[1:] else 'each'}"
    return versions


def _problems(standings: Standings) -> str:
    rows = standings.headline
    tables = labels.listed(rows["table"].unique())
    if standings.kind is Kind.SPLITS:
        return f"{labels.count(rows['seed'].nunique(), 'split')} of {tables}, with the real labels"
    if "suite" in rows and (places := rows.loc[rows["suite"].fillna("") != ""]).size:
        return labels.listed(
            f"the {track} track of its suite {suite}{f', draw {draw}' if draw else ''}"
            f" ({labels.count(own['problem'].nunique(), 'problem')})"
            for (suite, track, draw), own in places.groupby(["suite", "track", "draw"])
        )
    return f"{labels.count(rows['problem'].nunique(), 'planted problem')} modelled on {tables}"
