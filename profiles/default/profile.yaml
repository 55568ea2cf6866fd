# Snakemake reads this by itself, beside any other profile.
keep-going: true        # one failed job doesn't stop the rest
show-failed-logs: true
scheduler: greedy       # cheaper than the default, and starts long jobs first

rerun-incomplete: true  # after a kill
# Each algorithm's version is among its rule's params, so editing a script's comment runs nothing.
rerun-triggers: [mtime, params, input]
