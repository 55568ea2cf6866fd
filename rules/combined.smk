job = Directives(flow, "combined_select")


rule combined_select:
    """Run the four searches, on all rows or inside each training set."""
    input:
        settings=job.settings,
    output:
        "<results>/rows/combined/{dataset}/{protocol}.csv",
    log:
        "<results>/logs/combined_select/{dataset}/{protocol}.log",
    wildcard_constraints:
        dataset=one_of(flow.config["combined"]["datasets"]),
        protocol="paper|nested",
    conda:
        "../envs/jobs.yaml"
    resources:
        **job.resources,
    retries: job.retries
    priority: job.priority
    group:
        job.group
    shell:
        run_script("workflow/scripts/combined_select.py")


job = Directives(flow, "combined_validate")


rule combined_validate:
    """Cross-validate every learner on one dataset's subsets."""
    input:
        selections=expand(
            "<results>/rows/combined/{{dataset}}/{protocol}.csv",
            protocol=protocols(flow.config["combined"]),
        ),
        settings=job.settings,
    output:
        selections="<results>/combined/{dataset}/selections.csv",
        accuracies="<results>/combined/{dataset}/accuracies.csv",
        settings="<results>/combined/{dataset}/settings.json",
    log:
        "<results>/logs/combined_validate/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(flow.config["combined"]["datasets"]),
    conda:
        "../envs/jobs.yaml"
    resources:
        **job.resources,
    retries: job.retries
    priority: job.priority
    group:
        job.group
    shell:
        run_script("workflow/scripts/combined_validate.py")


job = Directives(flow, "combined_tables")


rule combined_tables:
    """Write the second paper's tables."""
    input:
        COMBINED_RESULTS,
        settings=job.settings,
    output:
        COMBINED_TABLES,
    log:
        "<results>/logs/combined_tables/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/combined_tables.py")


job = Directives(flow, "combined_figure")


rule combined_figure:
    """Draw the heat map of worths."""
    input:
        COMBINED_RESULTS,
        settings=job.settings,
    output:
        in_results(worths_files(FORMATS)),
    log:
        "<results>/logs/combined_figure/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/combined_figure.py")
