/* What the processes of one run on one host share: the size cap, the totals of those that had no
 * file, and the last order of `pmushim ctl`. Without the ledger's file it is this process's own. */
#ifndef PMUSHIM_STORE_LEDGER_H
#define PMUSHIM_STORE_LEDGER_H

#include "include/format.h"
#include "runtime/sigsafe/common.h"

/* Joins the run's ledger, open as fd, which holds all its processes to max_size together. */
bool ledger_join(int fd, uint64_t max_size);
void ledger_after_fork(void);

/* Takes one page out of what the run may store, or returns false. */
bool ledger_charge_page(void);
void ledger_refund(uint64_t bytes);
uint64_t ledger_charged(void);

/* Whether one page more would pass this share of the cap. */
bool ledger_is_above(unsigned percent);

void ledger_add_process(const struct format_usage *usage);
uint64_t ledger_order(void);

/* Returns true to the first process that comes to the window with this start. */
bool ledger_claim_window(uint64_t start);

#endif
