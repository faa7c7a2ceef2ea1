# The MPI program that the tests of clusters build needs MPI's header, so clang-tidy does too.

$(BUILD)/tidy/tests/scenarios/sources/ranks.c.ok: private CPPFLAGS += \
	$(patsubst -I%,-isystem %,$(shell mpicc.openmpi --showme:compile))
