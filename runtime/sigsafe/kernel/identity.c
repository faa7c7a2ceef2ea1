#include "runtime/sigsafe/kernel/identity.h"

#include "runtime/sigsafe/kernel/sys.h"

static int measured;

int identity_adopt(void)
{
    long pid = sys_call(SYS_getpid);
    measured = (int)MAX(pid, 0);
    return measured;
}

int identity_pid(void)
{
    return measured;
}

int identity_of_borrower(void)
{
    long pid = sys_call(SYS_getpid);
    return pid < 0 || pid == measured ? 0 : (int)pid;
}
