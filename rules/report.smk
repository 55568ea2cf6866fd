job = Directives(flow, "draw_figures")


rule draw_figures:
    """Draw one dataset's figures."""
    input:
        store=lambda wildcards: f"<results>/store/{FIGURES[wildcards.figure].slug}.zip",
        settings=job.settings,
    output:
        in_results(dataset_files("{figure}", FORMATS)),
    log:
        "<results>/logs/draw_figures/{figure}.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/draw_figures.py")


job = Directives(flow, "draw_mappings")


rule draw_mappings:
    """Draw Figure 1."""
    input:
        settings=job.settings,
    output:
        in_results(mappings_files(FORMATS)),
    log:
        "<results>/logs/draw_mappings/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/make_report.py")


job = Directives(flow, "draw_overview")


rule draw_overview:
    """Draw the figures that span the run."""
    input:
        rules.merge_stores.output,
        settings=job.settings,
    output:
        in_results(overview_files(FORMATS, **KINDS)),
    log:
        "<results>/logs/draw_overview/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/make_report.py")


job = Directives(flow, "write_tables")


rule write_tables:
    """Write the tables, as CSV, Markdown and LaTeX."""
    input:
        rules.merge_stores.output,
        COMBINED_RESULTS,
        settings=job.settings,
    output:
        in_results(table_files(**KINDS)),
    log:
        "<results>/logs/write_tables/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/make_report.py")


job = Directives(flow, "write_report")


rule write_report:
    """Write the page, which links to every table and figure."""
    input:
        rules.merge_stores.output,
        rules.write_tables.output,
        rules.draw_overview.output,
        rules.draw_mappings.output if DATASETS else [],
        expand(rules.draw_figures.output, figure=FIGURES),
        COMBINED_RESULTS,
        COMBINED_SUMMARIES,
        settings=job.settings,
    output:
        report("<results>/report.html", category="Report"),
    log:
        "<results>/logs/write_report/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/make_report.py")


# The targets `figures` and `report` read whatever is stored, and run whenever they are asked for.
# They declare no outputs, since the rules above do, and follow the command's other targets.
job = Directives(flow, "figures")


rule figures:
    """Draw every figure again."""
    input:
        other_targets,
        settings=job.settings,
    log:
        "<results>/logs/figures/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/make_report.py")


job = Directives(flow, "report")


rule report:
    """Write the tables and the page again."""
    input:
        other_targets,
        settings=job.settings,
    log:
        "<results>/logs/report/all.log",
    conda:
        "../envs/jobs.yaml"
    localrule: True
    resources:
        **job.resources,
    shell:
        run_script("workflow/scripts/make_report.py")
