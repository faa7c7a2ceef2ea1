#!/bin/sh
# The guest's first process. For each line on the console it runs a command, and answers with a line
# that has the status, and stdout and stderr in base64.
export PATH=/usr/bin:/bin:/usr/sbin

busybox mount -t proc proc /proc
busybox mount -t sysfs sysfs /sys
busybox mount -t devtmpfs devtmpfs /dev
busybox mount -t tmpfs tmpfs /tmp
busybox ip link set lo up
stty raw -echo

# Reading the kernel's symbols would be most of the time that each report takes.
echo 2 >/proc/sys/kernel/kptr_restrict

echo "@ready"
while read -r line; do
    {
        {
            (eval "$line") </dev/null 2>&3 3>&-
            echo $? >/status
        } | busybox base64 -w0 >/stdout
    } 3>&1 | busybox base64 -w0 >/stderr
    read -r status </status
    printf '\n@done,%s,%s,%s\n' "$status" "$(cat /stdout)" "$(cat /stderr)"
done
