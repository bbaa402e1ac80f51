#!/bin/bash
# Runs a command as on a machine of its own: named localhost, with no network but its own loopback
# and an empty /run. The kernel ends every process in there when the command ends. Run it as root.
set -euo pipefail

if (($$ != 1)); then
    exec unshare --net --uts --pid --mount-proc --fork --kill-child "$0" "$@"
fi
hostname localhost
ip link set lo up
# Slurm resolves names with AI_ADDRCONFIG, which finds none while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo
mount -t tmpfs tmpfs /run
export HEADGATE_ISOLATED=1
# This shell stays as process 1, to collect orphans.
"$@" &
wait $!
