# Memory, time, retries and priority come with each job, from its table's size and the budget.
executor: slurm
jobs: 100           # submissions in the queue at one time
latency-wait: 60    # seconds for a shared file system to show a new file
local-cores: 2      # for the summaries, which run beside the controller

# A dataset's jobs of under two minutes share a submission, and take turns on its one core.
cores: 1
group-components:
  short_augment_table: 10
  short_audit_columns: 10
  short_evaluate_selectors: 10
  short_evolve_planted: 10
  short_evaluate_planted: 5
  short_combined_select: 5
  short_combined_validate: 5
