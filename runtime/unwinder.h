/* Loads libunwind privately. Linked plainly, its _Unwind_* and backtrace would replace the host's.
 */
#ifndef PMUSHIM_RUNTIME_UNWINDER_H
#define PMUSHIM_RUNTIME_UNWINDER_H

/* Signals must be blocked. */
bool unwinder_load(void);

/* Whether code at this address is libunwind's, which the host may be using too. It blocks signals
 * around its locks, and must really have ours blocked there. */
bool unwinder_holds(const void *address);

#endif
