/* The words for the causes that a profile stores as numbers. */
#ifndef PMUSHIM_CONFIG_CAUSE_H
#define PMUSHIM_CONFIG_CAUSE_H

/* Each returns a phrase that can follow "not counted: " or "lost: ", for any number at all. */
const char *cause_text(unsigned cause);
const char *drop_text(unsigned drop);

#endif
