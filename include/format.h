/* The layout of a profile on disk, shared by the shim, which writes it, and the tool, which reads
 * it. docs/format.md explains how the parts fit. Every number here is stored: add, never renumber.
 * All fields are little-endian and all times are nanoseconds unless named otherwise. */
#ifndef PMUSHIM_FORMAT_H
#define PMUSHIM_FORMAT_H

#include <stdint.h>

#define FORMAT_MAGIC "PMUSHIM" /* eight bytes with its NUL */
#define FORMAT_VERSION 1
#define FORMAT_PROFILE_SUFFIX ".pmu"
#define FORMAT_LEDGER_SUFFIX ".ledger"
#define FORMAT_JOB_SUFFIX ".job" /* JOB.job in a run: the folder JOB beside it is part of it */
#define FORMAT_FALLBACK_PREFIX                                                                     \
    "pmushim-" /* $TMPDIR/pmushim-UID stands in for the output folder                              \
                */

enum {
    FORMAT_MAX_SAMPLED = 32,  /* sampled events in one file */
    FORMAT_MAX_COUNTED = 128, /* counted events in one file */
    FORMAT_ALIGN = 8,         /* of chunks, and of the body of every record but a sample */
};

/* What the kernel accounts for every thread, with no privilege and no perf event. */
enum usage_field {
    USAGE_CPU_NS,
    USAGE_USER_NS,
    USAGE_SYSTEM_NS,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_VOLUNTARY_SWITCHES,
    USAGE_FORCED_SWITCHES,
    USAGE_FIELDS
};

#define USAGE_BIT(field) (1U << (field))

struct format_usage {
    uint64_t value[USAGE_FIELDS];
};

/* Why something was not measured, or not by the best means. */
enum cause {
    CAUSE_NONE,
    CAUSE_NO_PMU,        /* the machine exposes no hardware counters */
    CAUSE_UNSUPPORTED,   /* the kernel or the PMU does not have this event */
    CAUSE_NO_PERF,       /* the kernel has no perf_event_open */
    CAUSE_PRIVILEGE,     /* perf_event_paranoid forbids it */
    CAUSE_SECCOMP,       /* a seccomp filter refuses the call, or would kill for it */
    CAUSE_DESCRIPTORS,   /* no descriptor could be spared */
    CAUSE_LOCKED_MEMORY, /* no room for a ring under the locked-memory limit */
    CAUSE_MEMORY,        /* no memory or address space could be spared */
    CAUSE_PMU_BUSY,      /* opened, but never given a hardware counter */
    CAUSE_CLOSED,        /* the host closed the descriptor */
    CAUSE_SETTING,       /* the user's settings chose this */
    CAUSE_OLD_KERNEL,    /* the kernel cannot deliver perf's SIGTRAP safely */
    CAUSE_DEBUGGER,      /* a debugger is attached, and would stop on SIGTRAP */
    CAUSE_RAW_SIGNALS,   /* the host sets its signal handlers behind libc's back */
    CAUSE_SIGNAL_HELD,   /* the host keeps a signal of its own pending on our number */
    CAUSE_SHORT_THREAD,  /* the thread ended before a ring was worth opening */
    CAUSE_NO_TIMER,      /* the kernel refused a CPU timer */
    CAUSE_UNREADABLE,    /* the thread was still running, and its counts were out of reach */
    CAUSE_SWITCHES,      /* the thread switched so often that it was given a longer period */
    CAUSE_HECTIC, /* it switched so often that it was moved to the timer, at least for a time */
    CAUSES
};

/* Why a sample was not stored. */
enum drop {
    DROP_RING_FULL,
    DROP_THROTTLED, /* counts the times that the kernel throttled an event, not samples */
    DROP_SIZE_CAP,
    DROP_DISK_FULL,
    DROP_FILE_LIMIT,  /* RLIMIT_FSIZE */
    DROP_MEMORY,      /* the file could not be mapped further */
    DROP_UNREACHABLE, /* the file was removed, or confinement keeps it from growing */
    DROP_REGION,      /* counts a thread's totals for a region, not samples */
    DROPS,
    DROP_SLOTS = 16
};

enum source {
    SOURCE_NONE,        /* totals only */
    SOURCE_TIMER,       /* the thread's CPU timer */
    SOURCE_PERF_SIGNAL, /* perf, signalling through F_SETSIG; user mode only */
    SOURCE_PERF_TRAP,   /* perf, signalling through attr.sigtrap */
    SOURCES
};

enum ending {
    ENDING_NONE, /* still running, or killed */
    ENDING_EXIT,
    ENDING_EXEC,
    ENDING_ROTATED, /* it goes on in the file of a later window */
};

enum {
    PROCESS_FIRST = 1U << 0,     /* the launched process of its run */
    PROCESS_FORKED = 1U << 1,    /* began by fork; the image is its parent's */
    PROCESS_CONTINUED = 1U << 2, /* began in the file of an earlier window */
};

/* The sum of the threads or processes that had no room for a record of their own. */
struct format_overflow {
    uint64_t count;
    struct format_usage usage;
};

/* At offset 0 of a profile, and updated in place. Chunks follow at header_size. */
struct format_header {
    char magic[8];
    uint32_t version;
    uint32_t header_size;
    uint64_t used; /* the end of the last chunk; stored after that chunk's header */
    uint32_t pid, parent_pid;
    uint32_t flags;            /* PROCESS_* */
    uint32_t ending;           /* enum ending */
    uint64_t start_realtime;   /* CLOCK_REALTIME at ... */
    uint64_t start_monotonic;  /* ... this CLOCK_MONOTONIC; all other times count from it */
    uint64_t updated;          /* when usage was read: the end, if the process has an ending */
    struct format_usage usage; /* the whole image, with the threads that were never seen */
    struct format_overflow overflow; /* threads; their perf counts are in the THREAD_REST record */
    uint64_t drops[DROP_SLOTS];      /* by enum drop */
    uint64_t image;        /* random; each further window's file of one image has the next number */
    uint64_t paused;       /* the length of the pauses that are over */
    uint64_t paused_since; /* when the present pause began, but at least 1; else 0 */
};

/* The whole of a ledger file: what the processes of one run on one host share. */
struct format_ledger {
    uint64_t bytes;                  /* taken from the size cap */
    struct format_overflow overflow; /* processes */
    uint64_t window; /* under rotation, the start of the latest, on CLOCK_REALTIME */
    uint64_t
        order; /* when `pmushim ctl` last gave one, on CLOCK_REALTIME, but for the lowest bit */
};

enum { FORMAT_ORDER_PAUSE = 1 }; /* that bit; without it, the order is to resume */

/* A piece of one stream. A stream's chunks, in file order, hold its records. */
struct format_chunk {
    uint32_t size; /* with this header; a multiple of FORMAT_ALIGN */
    uint32_t stream;
    uint32_t used;  /* bytes of whole records after this header; stored after them */
    uint32_t check; /* FORMAT_CHUNK_CHECK ^ size ^ stream, to find chunks again after damage */
};

#define FORMAT_CHUNK_CHECK 0x6b6e6863U

/* The first byte of a record. */
enum {
    RECORD_PAD = 0, /* a lone byte, before a record that must be aligned */
    RECORD_INFO = 1,
    RECORD_EVENT = 2,
    RECORD_MODULE = 3,
    RECORD_THREAD = 4,
    RECORD_SNAPSHOT = 5,
    RECORD_REGION = 10, /* these three are in format_region.h */
    RECORD_REGION_TOTALS = 11,
    RECORD_REGION_MISTAKE = 12,
    RECORD_CODE = 13,
    RECORD_CODE_PARENT = 14,

    /* A sample: these bits and the event's index, then unsigned LEB128 numbers:
     *   microseconds since the stream's previous sample, or since the start;
     *   a node of this stream, or 0 for the empty stack;
     *   with SAMPLE_WEIGHT, the weight; else it is that of the event's previous sample here;
     *   with SAMPLE_FRAMES, a count, then a module and an address for each further frame,
     *   outermost first. Each becomes the stream's next node; the first node is 1. */
    RECORD_SAMPLE = 0x80,
    SAMPLE_WEIGHT = 0x40,
    SAMPLE_FRAMES = 0x20,
    SAMPLE_EVENT_MASK = 0x1f,
};

/* Starts every record but a sample or a pad. Readers skip the types that they do not know. */
struct format_record {
    uint8_t type;
    uint8_t reserved[3];
    uint32_t size; /* of the body that follows */
};

/* RECORD_INFO is a key and a value, each ending in NUL. */
#define INFO_COMMAND "command" /* the last part of argv[0] */
#define INFO_EXECUTABLE "executable"
#define INFO_HOST "host"
#define INFO_RUN "run"
#define INFO_JOB "job"         /* of an MPI or Slurm job, with ... */
#define INFO_RANK "rank"       /* ... this process's rank, in decimal, and ... */
#define INFO_RANKS "ranks"     /* ... how many there are, or 0 if that is not known */
#define INFO_OUTPUT "output"   /* the absolute output folder that was asked for */
#define INFO_BOOT_ID "boot_id" /* says whose kernel addresses these are */
#define INFO_OUR_MAP "our_map" /* in 0.1.0: a perf map that the shim had the runtime write */
#define INFO_READS_FRAMES "reads_frames" /* empty: the shim can read V8's or Python's frames */
#define INFO_PROBLEM "problem" /* a line for the user, such as a wrong setting; may repeat */
#define INFO_METRIC "metric"   /* NAME=EXPRESSION, from the settings; may repeat */
#define INFO_SETTING "setting" /* KEY=VALUE, for each setting not at its default; may repeat */

enum {
    EVENT_SAMPLED = 1U << 0,  /* else counted; each kind has its own indexes */
    EVENT_TIME = 1U << 1,     /* values and weights are nanoseconds */
    EVENT_CPU = 1U << 2,      /* sampled, and its weights should add up to the CPU time used */
    EVENT_NARROWED = 1U << 3, /* user mode only, for lack of privilege: shown with ":u" */
    EVENT_MACHINE = 1U << 4,  /* counts the whole machine; only THREAD_MACHINE has a value */
    EVENT_DEFAULT = 1U << 5,  /* the user did not name it */
    EVENT_WALL = 1U << 6,     /* its weights add up to elapsed time; see sched_format.h */
};

#define EVENT_NO_CELL UINT16_MAX

/* RECORD_EVENT. Followed by its name, its PMU and its unit, each ending in NUL. Events that share a
 * name are parts of one event, one for each PMU. A count comes from the thread's cell; failing
 * that, from the usage fields; failing that, it was not counted, for the cell's cause or this. */
struct format_event {
    uint16_t index;
    uint16_t cell;      /* its place among a thread's cells, or EVENT_NO_CELL */
    uint16_t flags;     /* EVENT_* */
    uint16_t cause;     /* why it has no cell, or cannot be sampled */
    uint32_t usage;     /* USAGE_BITs of the fields that add up to it, or 0 */
    uint32_t frequency; /* samples asked for each second, or 0 */
    uint64_t period;    /* events asked for each sample, or 0 */
    double scale;       /* count * scale is in the unit */
};

/* A frame's module. Addresses in a loaded module are ELF virtual addresses. A caller's address is
 * already inside its call instruction, so every frame is looked up as it stands. */
enum {
    MODULE_NONE,   /* generated code; the address is absolute */
    MODULE_KERNEL, /* the address is stored with its bits inverted, which keeps it short */
    MODULE_MARK,   /* the address is an enum mark */
    MODULE_FIRST_LOADED
};

enum mark {
    /* As the outermost frame: the stack does not reach its root, because ... */
    MARK_CUT_DEPTH,         /* it is deeper than the limit */
    MARK_CUT_NO_TABLE,      /* the code has neither unwind tables nor a frame pointer */
    MARK_CUT_BAD_READ,      /* a rule led outside the stack */
    MARK_CUT_RULE,          /* a rule needs a register that was not kept */
    MARK_CUT_BUSY,          /* the unwinder could not be entered, as during a fork */
    MARK_CUT_LATE,          /* the signal came too late to see the stack */
    MARK_CUT_NOT_WALKED,    /* the settings ask for no call graph */
    MARK_CUT_NOT_SEEN = 12, /* no look met the thread in this state */
    MARK_CUT_NO_ACCESS,     /* the kernel would not tell where the thread was blocked */
    /* As the innermost frame: in the kernel, at a place that is not known. */
    MARK_KERNEL = 32,
    MARK_LOST_FRAME = 63, /* anywhere: one frame is missing here */
};

enum {
    MODULE_MAIN = 1U << 0,
    MODULE_VDSO = 1U << 1,
    MODULE_SHIM = 1U << 2, /* the shim itself */
};

/* RECORD_MODULE, in any stream, for all streams; it may repeat. Followed by its path and a NUL. */
struct format_module {
    uint32_t id;
    uint16_t flags; /* MODULE_MAIN ... */
    uint16_t build_id_size;
    uint8_t build_id[32];
    uint64_t bias;      /* run-time address less ELF address */
    uint64_t file_size; /* with file_mtime, identifies a file that has no build ID; else 0 */
    uint64_t file_mtime;
};

/* RECORD_CODE, in any stream, for all streams: from time on, these MODULE_NONE addresses have the
 * name that follows, which ends in NUL. The addresses of a JVM's methods are only keys, and so are
 * those with FORMAT_CODE_KEY, which stand for the functions of V8 and Python. */
constexpr uint64_t FORMAT_CODE_KEY = UINT64_C(1) << 62;

struct format_code {
    uint64_t time; /* on CLOCK_MONOTONIC */
    uint64_t start, size;
    uint64_t moved_from; /* if set, the name is that of the code which was there */
};

/* RECORD_CODE_PARENT: a forked process also has the code that its parent had at that time. */
struct format_code_parent {
    uint64_t image;
    uint64_t time; /* on CLOCK_MONOTONIC */
};

enum { CELL_NARROWED = 1U << 0 };

/* One perf counter of one thread. Its count is value * enabled / running. */
struct format_cell {
    uint64_t value, enabled, running;
    uint32_t cause; /* if set, the rest means nothing */
    uint32_t flags; /* CELL_* */
};

enum {
    THREAD_FINAL = 1U << 0,     /* the counts are those at its end; else of its last update */
    THREAD_USER_ONLY = 1U << 1, /* its CPU samples leave out the kernel */
    THREAD_CPU_ONLY = 1U << 2,  /* of its usage, only USAGE_CPU_NS is up to date */
    THREAD_MACHINE = 1U << 3,   /* no thread: holds the cells of the EVENT_MACHINE events */
    THREAD_REST = 1U << 4,      /* no thread: sums the cells of the header's overflow */
    THREAD_CONTINUED = 1U << 5, /* began in the file of an earlier window */
};

/* RECORD_THREAD, updated in place. Followed by its cells. The stream's samples and snapshots belong
 * to this thread until the stream's next RECORD_THREAD. */
struct format_thread {
    uint32_t tid;
    uint16_t flags; /* THREAD_* */
    uint8_t source; /* enum source */
    uint8_t cause;  /* why the source is not the best one */
    char name[16];  /* may lack its NUL */
    uint64_t started, updated;
    uint64_t cpu_before; /* the part of its CPU time that it used before sampling began */
    struct format_usage usage;
};

/* RECORD_SNAPSHOT: the thread's running totals at one time. Followed by its cells. */
struct format_snapshot {
    uint64_t time;
    struct format_usage usage;
};

#endif
