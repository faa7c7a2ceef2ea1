/* Runs assembly whose unwind tables lie: they put the caller's frame at a wild address.
 * A profiler must check every read that a table leads it to. */
#include "host.h"

void misdescribed(long rounds, void *frame);

#if defined(__x86_64__)
__asm__(".pushsection .text\n"
        "misdescribed: .cfi_startproc\n"
        "push %rbp\n mov %rsi, %rbp\n .cfi_def_cfa %rbp, 16\n .cfi_offset %rbp, -16\n"
        "1: dec %rdi\n jnz 1b\n"
        "pop %rbp\n ret\n .cfi_endproc\n .popsection");
#elif defined(__aarch64__)
__asm__(".pushsection .text\n"
        "misdescribed: .cfi_startproc\n"
        "mov x2, x29\n mov x29, x1\n .cfi_def_cfa x29, 16\n .cfi_offset x30, -8\n"
        "1: subs x0, x0, 1\n b.ne 1b\n"
        "mov x29, x2\n ret\n .cfi_endproc\n .popsection");
#endif

int main(void)
{
    char *here = __builtin_frame_address(0);
    void *frames[] = {nullptr,           (void *)-64L,     guarded(4096) - 4096,
                      here + (64 << 20), here - (4 << 20), here + 1};
    warm_up();
    for (int i = 0; i < COUNT(frames); i++)
        for (double end = cpu_now() + 0.02; cpu_now() < end;)
            misdescribed(1000000, frames[i]);
    burn_cpu(0.2);
    return ok();
}
