/* Hooks for functions that return twice, and so must find no frame of ours between them and their
 * caller. NAME calls before_NAME with its first two arguments, and jumps to what that returns. */

.macro forward name
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    push %rdi
    .cfi_adjust_cfa_offset 8
    push %rsi
    .cfi_adjust_cfa_offset 8
    push %rsi /* for alignment */
    .cfi_adjust_cfa_offset 8
    call before_\name
    pop %rsi
    .cfi_adjust_cfa_offset -8
    pop %rsi
    .cfi_adjust_cfa_offset -8
    pop %rdi
    .cfi_adjust_cfa_offset -8
    jmp *%rax
#else
    stp x29, x30, [sp, #-32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    stp x0, x1, [sp, #16]
    bl before_\name
    mov x16, x0
    ldp x0, x1, [sp, #16]
    ldp x29, x30, [sp], #32
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    br x16
#endif
    .cfi_endproc
    .size \name, . - \name
.endm

    .text
    forward __sigsetjmp
    .globl sigsetjmp /* the name that programs call under musl */
    .set sigsetjmp, __sigsetjmp
    forward getcontext
    forward setcontext
    forward swapcontext

    .section .note.GNU-stack, "", %progbits
