# A one-node Slurm and an sshd, with their keys, settings and state in the current folder.
# shellcheck shell=bash

SSH_PORT=2222 CLOSED_PORT=2223

start_daemon() {
    "$@" &>"${1##*/}.log" 3>&- &
    echo $! >>daemons
}

stop_daemons() {
    local pid
    tac daemons | while read -r pid; do
        kill "$pid"
        eventually test ! -e "/proc/$pid"
    done
}

node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle ]]; }

start_slurm() {
    mkdir state spool
    mungekey --keyfile munge.key
    start_daemon munged --foreground --force --key-file=munge.key --socket=/run/munge.socket \
        --pid-file=munged.pid --seed-file=munged.seed
    eventually test -S /run/munge.socket
    export SLURM_CONF=$PWD/slurm.conf
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=/run/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
MaxArraySize=3
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=localhost Default=YES
END
    start_daemon slurmctld -D
    start_daemon slurmd -D
    eventually node_is_idle
}

# The host `node` is this sshd, and `down` is a port where nothing listens.
start_sshd() {
    mkdir /run/sshd
    ssh-keygen -q -t ed25519 -N '' -f host-key
    ssh-keygen -q -t ed25519 -N '' -f user-key
    echo "node $(<host-key.pub)" >known-hosts
    cat >sshd.conf <<END
ListenAddress 127.0.0.1:$SSH_PORT
HostKey $PWD/host-key
AuthorizedKeysFile $PWD/user-key.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
SetEnv HOME=$PWD
END
    cat >ssh.conf <<END
Host down
    Port $CLOSED_PORT
Host *
    HostName 127.0.0.1
    Port $SSH_PORT
    HostKeyAlias node
    UserKnownHostsFile $PWD/known-hosts
    IdentityFile $PWD/user-key
    IdentitiesOnly yes
    BatchMode yes
END
    start_daemon /usr/sbin/sshd -D -e -f "$PWD/sshd.conf"
    mkdir parallel
    export PARALLEL_SSH="ssh -F $PWD/ssh.conf" PARALLEL_HOME=$PWD/parallel
    eventually ssh -F ssh.conf node true
}
