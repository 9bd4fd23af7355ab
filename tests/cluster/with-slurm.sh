#!/bin/sh
# Usage, as root: with-slurm.sh COMMAND...
# Runs the command beside a private single-node SLURM. Its namespaces have only a loopback interface, and
# they take the daemons and their files with them when the command ends.
set -eu

if [ $$ != 1 ]; then
    exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc sh "$0" "$@"
fi

PATH=$PATH:/usr/sbin:/sbin
unset SLURM_CONF
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo finds no IPv4 address while 127.0.0.1 is the only one
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs -o mode=755 tmpfs /etc/slurm
mkdir /run/munge /run/slurmctld /run/slurmd

cat > /etc/slurm/slurm.conf <<CONF
ClusterName=private
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
StateSaveLocation=/run/slurmctld
SlurmdSpoolDir=/run/slurmd
SlurmctldLogFile=/run/slurmctld.log
SlurmdLogFile=/run/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

(umask 077 && head -c 128 /dev/urandom > /run/munge/key)
munged --force --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd

for _ in $(seq 120); do
    if [ "$(sinfo --noheader --format %t)" = idle ]; then
        "$@"
        exit
    fi
    sleep 0.5
done
echo "SLURM did not start:" >&2
cat /run/slurmctld.log /run/slurmd.log >&2
exit 1
