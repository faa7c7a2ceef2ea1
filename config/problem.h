/* How the parsers report a mistake: one line that names the place, the cause and the way out. */
#ifndef PMUSHIM_CONFIG_PROBLEM_H
#define PMUSHIM_CONFIG_PROBLEM_H

/* Receives each line, without "pmushim: " and without a newline. */
struct problem_sink {
    void (*report)(void *context, const char *line);
    void *context;
};

/* Formats one line for the sink, which may be nullptr. Control characters become "?". */
[[gnu::format(printf, 2, 3)]] void problem_report(const struct problem_sink *problems,
                                                  const char *format, ...);

#endif
