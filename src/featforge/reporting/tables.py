"""Write every table of a run."""

import os
from pathlib import Path

from featforge.papers.claims import claim_table, show_claims
from featforge.reporting.audit import audit_summary, show_audit
from featforge.reporting.formats import write_table
from featforge.reporting.leaderboard import leaderboard, rank_table, verdict_table
from featforge.reporting.leaderboard_layout import show_leaderboard, show_ranks, show_verdicts
from featforge.reporting.results import Results
from featforge.reporting.summary import show_summary, show_table2, summary, table2


def write_tables(results: Results, folder: str | os.PathLike[str]) -> None:
    """Save each table under `folder`/tables: tidy as CSV, and laid out in Markdown and LaTeX."""
    verdicts = verdict_table(results)
    for name, frame, show in (
        ("table2", table2(results), show_table2),
        ("summary", summary(results), show_summary),
        ("leaderboard", leaderboard(results, verdicts), show_leaderboard),
        ("verdicts", verdicts, show_verdicts),
        ("ranks", rank_table(results), show_ranks),
        ("audit", audit_summary(results), show_audit),
    ):
        write_table(frame, Path(folder, "tables", name), shown=show(results, frame))
    claims = claim_table(results)
    write_table(claims, Path(folder, "tables", "claims"), shown=show_claims(claims))
