/* Notices a HotSpot JVM, and learns its layout from the tables that it exports for debuggers. */
#ifndef PMUSHIM_RUNTIME_HOTSPOT_FIND_H
#define PMUSHIM_RUNTIME_HOTSPOT_FIND_H

/* Call with the routine of each thread that the host starts: a JVM starts some before it runs any
 * Java. With may_change, the JVM is made to record its inlining for every address. */
void hotspot_find(void *routine, bool may_change);

#endif
