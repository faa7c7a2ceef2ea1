/* Times are nanoseconds, unless a name says otherwise. */
#ifndef PMUSHIM_UNITS_H
#define PMUSHIM_UNITS_H

#include <stdint.h>

constexpr uint64_t NS_PER_US = 1'000;
constexpr uint64_t NS_PER_MS = 1'000'000;
constexpr uint64_t NS_PER_SECOND = 1'000'000'000;
constexpr uint64_t US_PER_SECOND = 1'000'000;

#endif
