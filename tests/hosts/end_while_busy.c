/* Calls exit from one thread while others compute, start and end.
 * A profiler must not tear down what they are still using. expect: 5 */
#include "host.h"

static void *churn(void *arg)
{
    for (;;) {
        join_thread(start_thread(idler, nullptr));
        multiply(100000);
    }
    return nullptr;
}

static void *finish(void *arg)
{
    burn_cpu(0.2);
    ok();
    exit(5);
}

int main(void)
{
    start_thread(churn, nullptr);
    start_thread(finish, nullptr);
    churn(nullptr);
}
