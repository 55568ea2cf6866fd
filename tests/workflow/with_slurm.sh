#!/usr/bin/env bash
# Run a command beside a one-node Slurm of its own: with_slurm.sh COMMAND [ARGUMENT]...
#
# It needs root and Debian's slurm-wlm, munge and iproute2. The daemons live in new namespaces,
# where the only network is loopback and the machine's own Slurm set-up is out of sight. They end
# with the command.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ ${1-} != --inside ]]; then
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  unshare --net --uts --mount --pid --fork --kill-child --mount-proc bash "$0" --inside "$state" "$@"
  exit
fi
state=$2
shift 2

hostname localhost
ip link set lo up
# Slurm resolves no IPv4 name on a host whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo
chmod 755 "$state"
mkdir "$state"/{etc,controller,node}
# Snakemake's plugin drops SLURM_CONF before its inner srun, so the default path must hold.
mount --bind "$state/etc" /etc/slurm
cat > /etc/slurm/slurm.conf <<CONF
ClusterName=featforge
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=2
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc --all) RealMemory=64000
PartitionName=main Nodes=localhost Default=YES MaxTime=INFINITE State=UP
CONF

mungekey --create --keyfile "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
  --pid-file "$state/munge.pid" --log-file "$state/munge.log" --seed-file "$state/munge.seed"
slurmctld
slurmd -N localhost

while ((SECONDS < 60)); do
  if [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; then
    "$@"
    exit
  fi
  sleep 1
done
echo "Slurm did not come up:" >&2
tail -n 20 "$state"/*.log >&2
exit 1
