/* Describes a loaded module in the profile, so that the tool can find the same file later. */
#ifndef PMUSHIM_STORE_MODULE_RECORD_H
#define PMUSHIM_STORE_MODULE_RECORD_H

#include "runtime/sigsafe/store/stream.h"
#include "runtime/sigsafe/unwind/module.h"

/* Gives the program's path, whether /proc/self/exe is that program, and the folder that it started
 * in. Both strings must last. */
void module_record_init(const char *executable, bool is_from_proc, const char *first_folder);

/* Looks at the files of all loaded modules now, as they may soon be out of reach. It needs
 * more stack than a host may have, so it is shaped for call_on_our_stack. */
void module_record_stamp_all(void *);

/* Stores the module's record unless this profile has it. Returns false if there is no room. */
bool module_record(struct module *module, struct stream *stream);

#endif
