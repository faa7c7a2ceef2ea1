/* Lets the tool outlive a file that shrinks while it is mapped. */
#ifndef PMUSHIM_REPORT_UTIL_MAPPING_H
#define PMUSHIM_REPORT_UTIL_MAPPING_H

/* From now on, what a mapped file has lost reads as zeroes, which every reader takes for damage.
 * Any thread may call this, any number of times. */
void mapping_guard(void);

#endif
