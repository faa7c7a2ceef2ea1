/* The release. mk/install.mk reads it from here. */
#ifndef PMUSHIM_VERSION_H
#define PMUSHIM_VERSION_H

#define PMUSHIM_VERSION "0.2.0"

#endif
