/* The jumps between stacks that C cannot make, and the code through which our signal handlers return. */

    .text
    .globl arch_call_on_stack
    .hidden arch_call_on_stack
    .type arch_call_on_stack, %function
arch_call_on_stack:
    .cfi_startproc
#if defined(__x86_64__)
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    and $-16, %rdx
    mov %rdx, %rsp
    call *%rsi
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
#else
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    and sp, x2, #-16
    blr x1
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
#endif
    .cfi_endproc
    .size arch_call_on_stack, . - arch_call_on_stack

    .globl arch_enter_handler
    .hidden arch_enter_handler
    .type arch_enter_handler, %function
arch_enter_handler:
    .cfi_startproc
#if defined(__x86_64__)
    mov %r8, %rsp
    jmp *%rcx
#else
    mov x30, x5
    mov sp, x4
    ldr x29, [x2, #(184 + 29 * 8)] /* the interrupted frame pointer, from the context */
    mov x16, x3
    br x16
#endif
    .cfi_endproc
    .size arch_enter_handler, . - arch_enter_handler

#if defined(__x86_64__)
/* Unwinders know a signal frame by these very bytes, once they find no table for the byte before.
 * gdb also wants the name. */
    nop
    .globl arch_signal_return
    .hidden arch_signal_return
    .type __restore_rt, %function
arch_signal_return:
__restore_rt:
    movq $15, %rax
    syscall
    .size __restore_rt, . - __restore_rt
#endif

    .section .note.GNU-stack, "", %progbits
