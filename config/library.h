/* The libraries that are loaded only when needed. */
#ifndef PMUSHIM_CONFIG_LIBRARY_H
#define PMUSHIM_CONFIG_LIBRARY_H

/* Names the shim's file. Until then the private copies are looked for beside the program. */
void library_set_owner(const char *path);

/* dlopen of the private copy in pmushim-lib/ or, if that fails, of the system's library. */
void *library_open(const char *name);

#endif
