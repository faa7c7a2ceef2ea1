#include "report/cmd/top_flags.h"

#include <limits.h>

#include "config/quantity.h"
#include "include/units.h"
#include "report/cmd/command.h"
#include "report/util/text.h"

enum { FLAG_DELAY = INPUT_FLAGS_END, FLAG_RECENT, FLAG_WHOLE, FLAG_CHILDREN, FLAG_STDIO };
enum { DEFAULT_WINDOW_SECONDS = 10, MOST_REFRESHES_A_SECOND = 100 };
constexpr int MOST_SECONDS = 86400;

static const struct option flags[] = {
    INPUT_FLAGS,
    {"delay", required_argument, nullptr, FLAG_DELAY},
    {"recent", required_argument, nullptr, FLAG_RECENT},
    {"whole", no_argument, nullptr, FLAG_WHOLE},
    {"children", no_argument, nullptr, FLAG_CHILDREN},
    {"stdio", no_argument, nullptr, FLAG_STDIO},
    {"iterations", required_argument, nullptr, 'n'},
    {"help", no_argument, nullptr, 'h'},
    {0},
};

void top_help(void)
{
    printf("usage: pmushim top [OPTIONS] [DIR | -p PID]\n\n%s"
           "  -p, --pid PID         watch this process and its descendants\n"
           "  -d, --delay TIME      refresh this often; by default 1 second\n"
           "      --recent TIME     show this much of the recent past; by default 10 seconds\n"
           "      --whole           begin with the whole run\n"
           "      --children        begin sorted by total, which includes callees\n"
           "      --stdio           print plain text, as when there is no terminal\n"
           "  -n, --iterations N    print N screens of plain text, or until the run ends for 0;\n"
           "                        by default 1\n\n"
           "Filters, as in `pmushim report`:\n"
           "  --tid, --comms, --dsos, --symbols, --event, --hide-kernel, --inline\n\n"
           "On the screen, ? lists the keys.\n",
           input_choice_help);
}

/* As in perf, a bare number is seconds. */
static int take_time(uint64_t *time, const char *flag)
{
    struct span text = span_trim(span_of(optarg)), rest = text;
    struct quantity quantity = {};
    double seconds;

    if (span_take_real(&rest, &seconds) && !rest.size)
        quantity.value = seconds <= MOST_SECONDS ? (uint64_t)(seconds * (double)NS_PER_SECOND) : 0;
    else if (quantity_parse(TYPE_DURATION, text, &quantity))
        quantity.value = 0;
    *time = quantity.value;
    if (*time >= NS_PER_SECOND / MOST_REFRESHES_A_SECOND && *time <= MOST_SECONDS * NS_PER_SECOND)
        return STATUS_OK;
    text_warn("%s: \"%s\" is not a time from 10ms to 24h; write one such as 2, 0.5 or 1min", flag,
              optarg);
    return STATUS_USAGE;
}

static int take_pid(struct top_request *request)
{
    uint64_t pid;

    if (!request->pid && span_integer(span_trim(span_of(optarg)), 10, &pid) && pid &&
        pid <= INT_MAX) {
        request->pid = (uint32_t)pid;
        return STATUS_OK;
    }
    text_warn("-p: \"%s\" is not one process ID; to watch several, name their run's folder",
              optarg);
    return STATUS_USAGE;
}

static int take_screens(struct top_request *request)
{
    request->plain = true;
    if (span_integer(span_trim(span_of(optarg)), 10, &request->screens))
        return STATUS_OK;
    text_warn("-n: \"%s\" is not a number of screens; write -n 5", optarg);
    return STATUS_USAGE;
}

static int refuse_the_past(void)
{
    text_warn("top shows the present, as far back as --recent says; for a time that is over, use "
              "`pmushim report --tui`");
    return STATUS_USAGE;
}

static int take_flag(struct top_request *request, int flag)
{
    switch (flag) {
    case 'p':
    case INPUT_PID:
        return take_pid(request);
    case FLAG_DELAY:
        return take_time(&request->delay, "--delay");
    case FLAG_RECENT:
        return take_time(&request->window, "--recent");
    case 'n':
        return take_screens(request);
    case INPUT_TIME:
        return refuse_the_past();
    case FLAG_WHOLE:
    case FLAG_CHILDREN:
    case FLAG_STDIO:
    case 'h':
        request->whole |= flag == FLAG_WHOLE;
        request->by_total |= flag == FLAG_CHILDREN;
        request->plain |= flag == FLAG_STDIO;
        request->help |= flag == 'h';
        return STATUS_OK;
    default:
        return input_flag(&request->input, flag, optarg);
    }
}

int top_parse(struct top_request *request, int argc, char **argv)
{
    const struct run_choice *choice = &request->input.choice;
    int flag, index = -1, status = STATUS_OK;

    *request = (struct top_request){
        .delay = NS_PER_SECOND, .window = DEFAULT_WINDOW_SECONDS * NS_PER_SECOND, .screens = 1};
    /* As in perf, -d is the delay here, and --dsos has no letter. */
    for (; status == STATUS_OK &&
           (flag = getopt_long(argc, argv, INPUT_LETTERS "p:n:h", flags, &index)) != -1;
         index = -1)
        status = take_flag(request, flag == 'd' && index < 0 ? FLAG_DELAY : flag);
    if (status == STATUS_OK)
        status = input_operands(&request->input, argc - optind, argv + optind);
    if (status == STATUS_OK && (choice->windows.until || choice->windows.last))
        return refuse_the_past();
    if (status == STATUS_OK && request->pid && (choice->path || choice->run || choice->all)) {
        text_warn("-p finds the process's run by itself; give either it or a folder or run");
        return STATUS_USAGE;
    }
    return status;
}
