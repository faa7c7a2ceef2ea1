/* A thread that borrows its maker's stack. The maker cannot call anything while it waits. */
#include <sys/syscall.h>

    .text
    .globl arch_call_in_thread
    .hidden arch_call_in_thread
    .type arch_call_in_thread, %function
arch_call_in_thread:
    .cfi_startproc
#if defined(__x86_64__)
    push %rbx
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbx, 0
    push $1 /* the kernel clears this word when the thread ends */
    .cfi_adjust_cfa_offset 8
    mov %rdi, %r9
    mov %rsi, %rbx
    mov %rdx, %rdi
    lea -8(%rsp), %rsi
    mov %rsp, %r10
    mov $SYS_clone, %eax
    syscall
    test %rax, %rax
    jz 3f
    js 2f
    xor %ebx, %ebx
1:  mov %rsp, %rdi
    xor %esi, %esi /* FUTEX_WAIT */
    mov $1, %edx
    xor %r10d, %r10d
    mov $SYS_futex, %eax
    syscall
    cmp $1, %rax
    adc $0, %rbx /* 0: it slept */
    cmpl $0, (%rsp)
    jne 1b
    mov %rbx, %rax
2:  pop %rbx
    .cfi_adjust_cfa_offset -8
    pop %rbx
    .cfi_adjust_cfa_offset -8
    .cfi_restore %rbx
    ret
3:  .cfi_undefined %rip
    mov %r9, %rdi
    call *%rbx
    xor %edi, %edi
    mov $SYS_exit, %eax
    syscall
#else
    mov x9, x0
    mov x10, x1
    mov x0, #1
    str x0, [sp, #-16]! /* the kernel clears this word when the thread ends */
    .cfi_adjust_cfa_offset 16
    mov x0, x2
    mov x1, sp
    mov x4, sp
    mov x8, #SYS_clone
    svc #0
    cbz x0, 3f
    tbnz x0, #63, 2f
    mov x11, #0
1:  mov x0, sp
    mov x1, #0 /* FUTEX_WAIT */
    mov x2, #1
    mov x3, #0
    mov x8, #SYS_futex
    svc #0
    cmp x0, #0
    cinc x11, x11, eq /* it slept */
    ldar w0, [sp]
    cbnz w0, 1b
    mov x0, x11
2:  add sp, sp, #16
    .cfi_adjust_cfa_offset -16
    ret
3:  .cfi_undefined x30
    mov x0, x9
    blr x10
    dmb ish /* pairs with the ldar above */
    mov x0, #0
    mov x8, #SYS_exit
    svc #0
#endif
    .cfi_endproc
    .size arch_call_in_thread, . - arch_call_in_thread

    .section .note.GNU-stack, "", %progbits
