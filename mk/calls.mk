# The names of this architecture's system calls, for the states of wall-clock samples.

$(BUILD)/system_calls.inc:
	@mkdir -p $(@D)
	echo '#include <sys/syscall.h>' | $(CC) $(CPPFLAGS) -E -dM - >$@.all
	sed -nE 's/^#define SYS_([a-z0-9_]+) .*/{SYS_\1, "\1"},/p' $@.all >$@

$(BUILD)/obj/report/model/state.o: $(BUILD)/system_calls.inc
