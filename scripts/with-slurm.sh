#!/usr/bin/env bash
# Runs a command beside a Slurm of its own: a controller and two one-core nodes on loopback, all in a scratch folder.
set -euo pipefail
state=$(mktemp -d)
chmod 755 "$state"
daemons=()
finish() {
  scancel --quiet --user "$(id -un)" 2>/dev/null || true
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}
export SLURM_CONF=$state/slurm.conf PATH=$PATH:/usr/sbin
trap finish EXIT

cat >"$SLURM_CONF" <<CONF
ClusterName=pdetrial
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state
SlurmdSpoolDir=$state/%n
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
MaxArraySize=3
NodeName=node1 NodeHostname=node1 NodeAddr=127.0.0.1 Port=16821 CPUs=1 RealMemory=4000
NodeName=node2 NodeHostname=node2 NodeAddr=127.0.0.1 Port=16822 CPUs=1 RealMemory=4000
PartitionName=test Nodes=node1,node2 Default=YES State=UP
CONF

start() {
  "$@" >>"$state/daemons.log" 2>&1 &
  daemons+=($!)
}
# until_ready COMMAND: waits up to a minute for it to succeed.
until_ready() {
  for _ in $(seq 120); do
    "$@" 2>/dev/null && return
    sleep 0.5
  done
  cat "$state/daemons.log" >&2
  exit 1
}
both_idle() { [ "$(sinfo --noheader --states=idle --format=%D)" = 2 ]; }

mungekey --create --keyfile "$state/munge.key"
start munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" --pid-file "$state/munge.pid" --seed-file "$state/munge.seed"
until_ready test -S "$state/munge.socket"
start slurmctld -D
for node in node1 node2; do
  mkdir "$state/$node"
  start slurmd -D -N "$node"
done
until_ready both_idle
"$@"
