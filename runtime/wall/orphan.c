#include "runtime/wall/orphan.h"

#include <string.h>
#include <sys/wait.h>

#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/signal_set.h"
#include "runtime/sigsafe/text.h"

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum { STAT_STATE = 3, STAT_THREADS = 20, STAT_STATUS = 52 };

static void end_with(int status)
{
    static const uint64_t default_action[4];
    if (WIFSIGNALED(status)) {
        sys_call(SYS_rt_sigaction, WTERMSIG(status), default_action, nullptr, sizeof(signal_set));
        signals_change(SIG_UNBLOCK, SIGNAL_BIT(WTERMSIG(status)));
        sys_call(SYS_tgkill, identity_pid(), sys_call(SYS_gettid), WTERMSIG(status));
    }
    sys_call(SYS_exit_group, WEXITSTATUS(status));
}

void orphan_end_if_alone(unsigned helpers)
{
    char text[1280];
    uint64_t field[STAT_STATUS + 1] = {};
    descriptor_read_file("/proc/self/stat", text, sizeof text);
    const char *at = strrchr(text, ')');
    if (!at || strncmp(at, ") Z", 3) != 0)
        return;
    for (int i = STAT_STATE; i <= STAT_STATUS && (at = strchr(at, ' ')); i++) {
        at++;
        field[i] = text_take_number(&at);
    }
    if (at && field[STAT_THREADS] <= 1 + helpers)
        end_with((int)field[STAT_STATUS]);
}
