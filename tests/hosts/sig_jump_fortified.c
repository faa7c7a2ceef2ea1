/* sig_jump as distributions build it, where the jump goes through __longjmp_chk. */
#undef _FORTIFY_SOURCE
#define _FORTIFY_SOURCE 2
#include "sig_jump.c" // NOLINT(bugprone-suspicious-include)
