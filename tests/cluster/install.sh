#!/bin/bash
# Installs what the cluster tests lack. The services of those packages are neither started now nor
# at boot; a package that was there before is left as it is. Run it as root.
set -euo pipefail

declare -A SERVICE=([slurm-wlm]='' [slurmctld]=slurmctld [slurmd]=slurmd [munge]=munge
    [openssh-server]=ssh [parallel]='' [sysstat]=sysstat [iproute2]='')

missing=()
for package in "${!SERVICE[@]}"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed' ]] ||
        missing+=("$package")
done
((${#missing[@]})) || exit 0

policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
    trap 'rm -f "$policy"' EXIT
    install /dev/stdin "$policy" <<<$'#!/bin/sh\nexit 101'
fi
apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
for package in "${missing[@]}"; do
    if [[ ${SERVICE[$package]} ]]; then
        update-rc.d "${SERVICE[$package]}" disable
        invoke-rc.d "${SERVICE[$package]}" stop
    fi
done
