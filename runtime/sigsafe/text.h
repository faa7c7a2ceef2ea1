/* Builds and scans short strings where stdio may not be called. */
#ifndef PMUSHIM_SIGSAFE_TEXT_H
#define PMUSHIM_SIGSAFE_TEXT_H

#include "runtime/sigsafe/common.h"

/* The buffer always holds a string. What does not fit is left out, and sets overflowed. */
struct text {
    char *at, *last;
    bool overflowed;
};

struct text text_begin(char *buffer, size_t size);
void text_add(struct text *text, const char *string);
void text_add_number(struct text *text, uint64_t number, unsigned base);

/* Adds path, below folder unless it is absolute or there is no folder. */
void text_add_path(struct text *text, const char *folder, const char *path);

/* Skips blanks, reads a decimal number, or 0 where there is none, and moves past it. */
uint64_t text_take_number(const char **cursor);

/* The number after the first occurrence of label, or 0. */
uint64_t text_number_after(const char *text, const char *label);

#endif
