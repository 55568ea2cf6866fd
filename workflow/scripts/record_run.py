"""Write what each job cost."""

from featforge.experiment.running import run_script
from featforge.experiment.stamps import write_usage


def main(call):
    write_usage(call.results)
    # Every run writes this as it starts, so its loss need only start one.
    call.inputs.append(call.results / "config.yaml")


run_script(main)
