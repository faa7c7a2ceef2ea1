/* Jumps and contexts save and restore the signal mask inside libc. The host's view of it travels in
 * the last words of the saved mask, which no signal reaches. */
#include <setjmp.h>
#include <ucontext.h>

#include "preload/next.h"
#include "runtime/sigsafe/libc.h"
#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/signals/mask.h"
#include "runtime/sigsafe/signals/stack.h"

constexpr uint64_t STOWED_MARK = 0x6d75736869000000; /* above every claimed signal */
constexpr uint64_t STOWED_MARK_BITS = ~UINT64_C(0xffffff);

enum { LONGEST_SIGSETJMP = 64 };

/* sigjmp_buf, whose members each libc names differently. */
struct jump_buffer {
    uintptr_t registers[sizeof(__jmp_buf) / sizeof(uintptr_t)];
    int has_mask; /* under glibc */
    sigset_t mask;
};
static_assert(sizeof(struct jump_buffer) == sizeof(sigjmp_buf), "the layout is libc's");

[[noreturn]] EXPORT void __longjmp_chk(sigjmp_buf place, int value);

/* forward.S calls each of these with a function's arguments, then jumps to what it returns. */
void *before___sigsetjmp(struct jump_buffer *place, int saves_mask);
void *before_getcontext(ucontext_t *context);
void *before_setcontext(ucontext_t *context);
void *before_swapcontext(ucontext_t *old, ucontext_t *context);

DECLARE_NEXT(__sigsetjmp);
DECLARE_NEXT(siglongjmp);
DECLARE_NEXT(__longjmp_chk);
DECLARE_NEXT(getcontext);
DECLARE_NEXT(setcontext);
DECLARE_NEXT(swapcontext);

static char *hold_of(sigset_t *mask)
{
    return (char *)(mask + 1) - sizeof(struct signal_view);
}

static void stow(sigset_t *mask)
{
    struct signal_view view = signal_mask_view();
    view.hidden |= STOWED_MARK;
    memcpy(hold_of(mask), &view, sizeof view);
}

static void restore(sigset_t *mask)
{
    struct signal_view view;
    memcpy(&view, hold_of(mask), sizeof view);
    view.hidden =
        (view.hidden & STOWED_MARK_BITS) == STOWED_MARK ? view.hidden & ~STOWED_MARK_BITS : 0;
    signal_set saved = signal_set_of(mask);
    signal_set real = signal_mask_adopt(view, saved);
    if (real != saved) { /* The host wrote this mask itself. */
        signal_set_store(mask, real);
        stow(mask);
    }
}

void *before___sigsetjmp(struct jump_buffer *place, int saves_mask)
{
    if (saves_mask)
        stow(&place->mask);
    return next_address(&next___sigsetjmp);
}

/* musl sets no flag: a jump leads back into its sigsetjmp, which then restores the mask. */
static bool has_mask(const struct jump_buffer *place)
{
    if (!libc_is_musl())
        return place->has_mask;
    for (size_t i = 0; i < COUNT_OF(place->registers); i++)
        if (place->registers[i] - (uintptr_t)next_address(&next___sigsetjmp) < LONGEST_SIGSETJMP)
            return true;
    return false;
}

[[noreturn]] static void jump(struct next *next, void *buffer, int value)
{
    struct jump_buffer *place = buffer;
    if (has_mask(place))
        restore(&place->mask);
    ((typeof(&siglongjmp))next_address(next))(buffer, value);
    __builtin_unreachable();
}

EXPORT void siglongjmp(sigjmp_buf place, int value)
{
    jump(&next_siglongjmp, place, value);
}
EXPORT_ALIAS(longjmp, siglongjmp);
EXPORT_ALIAS(_longjmp, siglongjmp);

/* The check asks the kernel whether it is on the alternate stack, and the kernel knows only ours.
 */
void __longjmp_chk(sigjmp_buf place, int value)
{
    bool is_on_hosts = signal_stack_is_hosts((uintptr_t)__builtin_frame_address(0));
    jump(is_on_hosts ? &next_siglongjmp : &next___longjmp_chk, place, value);
}

void *before_getcontext(ucontext_t *context)
{
    stow(&context->uc_sigmask);
    return next_address(&next_getcontext);
}

void *before_setcontext(ucontext_t *context)
{
    restore(&context->uc_sigmask);
    return next_address(&next_setcontext);
}

void *before_swapcontext(ucontext_t *old, ucontext_t *context)
{
    stow(&old->uc_sigmask);
    restore(&context->uc_sigmask);
    return next_address(&next_swapcontext);
}
