/* Tells, before a program starts, whether the loader will keep the shim out of it. */
#ifndef PMUSHIM_REPORT_CMD_OBSTACLE_H
#define PMUSHIM_REPORT_CMD_OBSTACLE_H

/* Looks the command up as execvp would. If it cannot be measured, prints why and what to do. */
bool obstacle_report(const char *command);

#endif
