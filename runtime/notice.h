/* All that the shim ever says, on standard error. */
#ifndef PMUSHIM_RUNTIME_NOTICE_H
#define PMUSHIM_RUNTIME_NOTICE_H

/* A line for each wrong setting. */
void notice_problems(void);

/* Notes whether standard error is a terminal: many programs close it before we have the last word.
 */
void notice_prepare(void);

/* On a terminal, says how to see the report. */
void notice_at_exit(void);

#endif
