#!/bin/sh
# Usage, as root: record.sh BUILD ARCHIVE
# Stores a run of each kind as a release's build writes it, with what its own tool reads in them.
# BUILD needs `make test-programs`. Namespaces keep this machine's names and paths out of the runs.
set -eu

if [ $$ != 1 ]; then
    exec unshare --uts --mount --pid --fork --mount-proc "$0" "$(realpath "$1")" 3>"$2"
fi
hostname box
mount -t tmpfs none /mnt
mkdir /mnt/x
cp -r "$1"/*pmushim* "$1"/tests/programs/* /mnt/x
mount --move /mnt /tmp
cd /tmp/x
echo 00000000-0000-4000-8000-000000000000 >boot_id
mount --bind boot_id /proc/sys/kernel/random/boot_id

run() {
    name=$1
    shift
    env -i PATH=/tmp/x:/usr/bin LD_PRELOAD=/tmp/x/libpmushim.so PMUSHIM_OUTPUT="runs/$name" "$@" \
        >/dev/null || [ "$name" = killed ]
}

# A made-up cgroup with half a CPU, in both layouts.
mkdir -p runs sys/fs/cgroup/cpu
echo 50000 100000 >sys/fs/cgroup/cpu.max
echo 50000 >sys/fs/cgroup/cpu/cpu.cfs_quota_us
echo 100000 >sys/fs/cgroup/cpu/cpu.cfs_period_us
printf 'nr_periods 140\nnr_throttled 35\nthrottled_usec 9000\nthrottled_time 9000000\n' |
    tee sys/fs/cgroup/cpu.stat >sys/fs/cgroup/cpu/cpu.stat

run threads PMUSHIM_SOURCE=timer PMUSHIM_LABELS=app=demo many_threads live 3 0.02
run kernel PMUSHIM_SOURCE=perf PMUSHIM_FREQ=199 \
    sh -c 'dd if=/dev/zero of=/dev/null bs=1M count=3000 status=none; exec burn 0.03'
run counters PMUSHIM_EVENTS='{task-clock,page-faults},cycles' PMUSHIM_INTERVAL=200 \
    PMUSHIM_SAMPLE=page-faults PMUSHIM_PERIOD=500 PMUSHIM_CALL_GRAPH=none \
    PMUSHIM_FORMULAS=double=2*page-faults faults 1
run sched PMUSHIM_SAMPLE=cpu,wall PMUSHIM_FREQ=99 PMUSHIM_SCHED=yes PMUSHIM_SYSFS=/tmp/x/sys \
    waits 0.2
run regions PMUSHIM_FREQ=99 sh -c 'regions forked; regions unbalanced; regions paused'
run generated PMUSHIM_SOURCE=timer \
    own_jit map first run 0.03 dump second move run 0.03 fork run 0.03
run windows PMUSHIM_ROTATE=1s PMUSHIM_FREQ=20 burn 1.2
run killed PMUSHIM_SOURCE=timer own_jit map last run 0.05 kill
run ranks PMUSHIM_RUN=job OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 PMUSHIM_FREQ=99 burn 0.03
./pmushim record -q -F 199 -o runs/recorded -- ./two_halves 0.03 0.05 >/dev/null
./pmushim pack runs/kernel -o runs/kernel.pack

mkdir read
for each in runs/*; do
    name=${each#runs/}
    ./pmushim report "$each" --format json >"read/$name.report.json"
    ./pmushim report "$each" --format json --time 0,50% >"read/$name.half.json"
    ./pmushim sched -i "$each" --format json >"read/$name.sched.json"
done 2>/dev/null
tar --create --xz --sort=name --numeric-owner runs read >&3
