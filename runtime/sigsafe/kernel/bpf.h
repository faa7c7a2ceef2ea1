/* Runs a seccomp filter, as the kernel would. */
#ifndef PMUSHIM_KERNEL_BPF_H
#define PMUSHIM_KERNEL_BPF_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the filter's SECCOMP_RET_* verdict; a program that is not valid says to kill. */
uint32_t bpf_run(const struct sock_filter *program, size_t length, const struct seccomp_data *call);

#endif
