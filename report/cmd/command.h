/* The subcommands of pmushim. Each takes its own name as argv[0] and returns the exit status. */
#ifndef PMUSHIM_REPORT_CMD_COMMAND_H
#define PMUSHIM_REPORT_CMD_COMMAND_H

enum { STATUS_OK = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

int cmd_record(int argc, char **argv);
int cmd_list(int argc, char **argv);
int cmd_doctor(int argc, char **argv);
int cmd_stat(int argc, char **argv);

int cmd_pack(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_top(int argc, char **argv);

int cmd_annotate(int argc, char **argv);
int cmd_ctl(int argc, char **argv);
int cmd_windows(int argc, char **argv);
int cmd_diff(int argc, char **argv);
int cmd_sched(int argc, char **argv);
int cmd_script(int argc, char **argv);

#endif
