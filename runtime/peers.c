#include "runtime/peers.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "include/format.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/text.h"

struct job_member peers;

static bool reads_terminal(void)
{
    struct termios modes;
    return sys_call(SYS_ioctl, STDIN_FILENO, TCGETS, &modes) == 0;
}

void peers_find(char *const *envp)
{
    job_find(&peers, envp, &(struct job_senses){descriptor_read_file, reads_terminal});
}

static const char *decimal(char buffer[JOB_PREFIX_MAX], uint32_t number)
{
    struct text text = text_begin(buffer, JOB_PREFIX_MAX);
    text_add_number(&text, number, 10);
    return buffer;
}

void peers_describe(void (*note)(void *context, const char *key, const char *value))
{
    char buffer[JOB_PREFIX_MAX];
    if (!peers.job[0])
        return;
    note(nullptr, INFO_JOB, peers.job);
    note(nullptr, INFO_RANK, decimal(buffer, peers.rank));
    note(nullptr, INFO_RANKS, decimal(buffer, peers.size));
}
