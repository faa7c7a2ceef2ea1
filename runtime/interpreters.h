/* Learns how to read the frames of a V8 or a CPython that the host is linked with. */
#ifndef PMUSHIM_RUNTIME_INTERPRETERS_H
#define PMUSHIM_RUNTIME_INTERPRETERS_H

/* Call it before the first sample. Returns whether there is one whose frames can be read. */
bool interpreters_find(void);

#endif
