"""The second paper's experiment."""

from featforge.experiment.combined import accuracies_name, combined_settings, searches_name
from featforge.papers.bratu_potolea import combined_table_files, worths_files

COMBINED = {
    name: combined_settings(config["combined"], name)
    for name in config.get("combined", {}).get("datasets", ())
}


rule combined_select:
    """Run the four searches, on all rows or inside each training set."""
    input:
        FIRST_SEEN,
    output:
        "<results>/rows/combined/{dataset}/{protocol}.csv",
    params:
        seed=lambda w: COMBINED[w.dataset]["seed"],
        cached=lambda w: searches_name(COMBINED[w.dataset], w.protocol),
    log:
        "<results>/logs/combined_select/{dataset}/{protocol}.log",
    wildcard_constraints:
        dataset=one_of(COMBINED),
        protocol="paper|nested",
    conda:
        "../envs/jobs.yaml"
    resources:
        **invocation.resources("combined_select"),
    retries: RETRIES
    priority: invocation.priority("combined_select")
    group:
        invocation.group("combined_select", starts=RETRIES + 1)
    script:
        "../workflow/scripts/combined_select.py"


rule combined_validate:
    """Cross-validate every learner on one dataset's subsets."""
    input:
        lambda w: expand(
            rules.combined_select.output, protocol=COMBINED[w.dataset]["protocols"], **w
        ),
    output:
        selections="<results>/combined/{dataset}/selections.csv",
        accuracies="<results>/combined/{dataset}/accuracies.csv",
        settings="<results>/combined/{dataset}/settings.json",
    params:
        settings=lambda w: COMBINED[w.dataset],
        cached=lambda w: accuracies_name(COMBINED[w.dataset]),
    log:
        "<results>/logs/combined_validate/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(COMBINED),
    conda:
        "../envs/jobs.yaml"
    resources:
        **invocation.resources("combined_validate"),
    retries: RETRIES
    priority: invocation.priority("combined_validate")
    group:
        invocation.group("combined_validate", starts=RETRIES + 1)
    script:
        "../workflow/scripts/combined_validate.py"


COMBINED_RESULTS = expand(rules.combined_validate.output, dataset=list(COMBINED))
COMBINED_SUMMARIES = []
if COMBINED:
    tables = combined_table_files(config["combined"]["learners"], config["combined"]["nested"])
    COMBINED_SUMMARIES = in_results([*tables, *worths_files(FORMATS)])
