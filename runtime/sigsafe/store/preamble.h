/* Stream 0 of a profile, which says what the process is and what was measured. */
#ifndef PMUSHIM_STORE_PREAMBLE_H
#define PMUSHIM_STORE_PREAMBLE_H

#include "runtime/sigsafe/store/stream.h"

/* For a new profile. With will_repeat, a copy is kept of all that preamble_add is given. */
void preamble_begin(bool will_repeat);
void preamble_add(uint8_t type, const struct piece *pieces, size_t count);

/* Writes that copy into the profile that has just replaced the last. */
void preamble_repeat(void);

/* Adds a record that is not repeated. Returns its body, which stays writable, or nullptr. */
void *preamble_add_once(uint8_t type, const struct piece *pieces, size_t count);

/* For records that are added as a profile ends, and not repeated. */
struct stream *preamble_stream(void);

#endif
