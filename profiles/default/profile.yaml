# Snakemake reads this by itself, beside any other profile.
keep-going: true        # one failed job doesn't stop the rest
show-failed-logs: true
scheduler: greedy       # cheaper than the default, and starts long jobs first

# Each job's stamp says whether it is done, and results are written whole or not at all. So
# Snakemake's own records would only have finished jobs run again after a kill.
drop-metadata: true
ignore-incomplete: true
rerun-triggers: [mtime]
