/* Ignores signals and then runs commands by system and popen, which spawn from inside libc.
 * The commands must inherit the ignored signals, and the host must be measured afterwards. */
#include "signals.h"

int main(void)
{
    const char *command = "kill -TRAP $$; kill -PROF $$; kill -USR1 $$; kill -40 $$";
    warm_up();
    handle_all(SIG_IGN, 0);
    handle(SIGCHLD, SIG_DFL, 0);
    CHECK(system(command) == 0);
    FILE *output = popen(command, "r");
    CHECK(output && pclose(output) == 0);
    burn_cpu(0.2);
    return ok();
}
