"""The event language, through `pmushim list`, on made-up machines."""

import csv
import itertools
import json

import pytest
from harness import ROOT

DATA = ROOT / "tests/events"
MEMBERS = "type config config1 config2 exclude_user exclude_kernel precise_ip pinned".split()


def table():
    with open(DATA / "events.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for key, group in itertools.groupby(rows, lambda r: (r["machine"], r["pfm"], r["spec"])):
        yield pytest.param(*key, list(group), id=" ".join(key))


def listing(box, machine, *arguments, pfm="-", **settings):
    env = {} if pfm == "-" else {"LIBPFM_FORCE_PMU": pfm}
    return box.tool("list", *arguments, SYSFS=DATA / "sysfs" / machine, env=env, **settings)


def encode(box, machine, spec, **options):
    result = listing(box, machine, "--encode", spec, **options)
    assert result.status == 0, result.stderr
    return json.loads(result.stdout)


def assert_events(events, expected):
    assert len(events) == len(expected)
    assert [{key: event.get(key) for key in want}
            for event, want in zip(events, expected)] == expected


@pytest.mark.parametrize("machine, pfm, spec, rows", table())
def test_encodes_as_perf_does(one_box, machine, pfm, spec, rows):
    if rows[0]["type"] == "error":
        result = listing(one_box, machine, "--encode", spec, pfm=pfm)
        assert (result.status, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    else:
        assert_events(encode(one_box, machine, spec, pfm=pfm),
                      [{key: int(row[key], 0) for key in MEMBERS} for row in rows])


@pytest.mark.parametrize("machine, spec, expected", [
    ("skx", " ,CYCLES,, Page_Faults ,", [dict(type=0, config=0), dict(type=1, config=2)]),
    ("skx", "cpu/cycles,cmask=1/", [dict(type=4, config=0x100003c)]),
    ("skx", "cpu/ldlat=30,mem-loads/", [dict(config=0x1cd, config1=30)]),
    ("skx", "mem-loads/ldlat=4/p", [dict(config1=4, precise_ip=1)]),
    ("snb", "cpu/cmask=1,event=2,umask=3,offcore_response=0x3f80408fff/",
     [dict(config=0x1000302, config1=0x3f80408fff)]),
    ("skx", "cpu/event=1,name='a,b/c',period=7/", [dict(name="a,b/c", sample_period=7)]),
    ("skx", "{cycles:k,cs}:u", [dict(name="cycles:ku"), dict(name="cs:u")]),
    ("skx", "cycles:GI", [dict(exclude_host=1, exclude_guest=0, exclude_idle=1)]),
    ("skx", "power/energy-pkg/", [dict(unit="Joules", scale=2 ** -32, cpus="0")]),
    ("skx", "uncore_imc_*/event=1/", [dict(pmu="uncore_imc_0"), dict(pmu="uncore_imc_1")]),
    ("skx", "mem:0x1000:w:u", [dict(bp_type=2, exclude_kernel=1)]),
    ("adl", "cpu_atom/LLC-loads/", [dict(type=3, config=8 << 32 | 2)]),
    ("adl", "mem-loads", [dict(type=4, config=0x1cd), dict(type=8, config=0x5d0)]),
    ("vm", "sched:sched_switch/period=9/k", [dict(type=2, config=301, sample_period=9)]),
    ("vm", "sched:*wake*", [dict(name="sched:sched_wakeup", config=302)]),
    ("vm", "kretprobe:vfs_read+8", [dict(type=6, config=1, config2=8, probe="vfs_read")]),
    ("vm", "msr/tsc/", [dict(cpus="0-1,4")]),
])
def test_further_specs(one_box, machine, spec, expected):
    assert_events(encode(one_box, machine, spec), expected)


def test_vendor_names_that_begin_like_generic_ones(one_box):
    assert_events(encode(one_box, "skx", "L1D:REPLACEMENT:uD,l1d.replacement:I", pfm="skx"),
                  [dict(config=0x151, exclude_kernel=1, pinned=1), dict(config=0x151)])


def test_all_user_leaves_given_modes_alone(one_box):
    assert_events(encode(one_box, "skx", "cycles,cycles:k,power/energy-pkg/", ALL_USER=1),
                  [dict(name="cycles:u", exclude_kernel=1), dict(exclude_kernel=0),
                   dict(exclude_kernel=0)])


@pytest.mark.parametrize("machine, spec, words", [
    ("skx", "cs,cylces:u", 'unknown event "cylces" in "cylces:u" (did you mean "cycles"?)'),
    ("skx", "cycles:uz", 'unknown modifier "z" in "cycles:uz"'),
    ("skx", "cpu/event=1,umsk=2/", '"umsk" in "cpu/event=1,umsk=2/" (did you mean "umask"?)'),
    ("skx", "cpu/event=0x100/", "event takes at most 0xff"),
    ("skx", "cs,{cycles,instructions", 'unclosed group "{cycles,instructions"'),
    ("skx", "cycles}", 'stray "}"'),
    ("skx", "sched:sched_switch", "mount -t tracefs"),
    ("vm", "sched:sched_swich", 'did you mean "sched:sched_switch"?'),
    ("skx", "a\x1b[2J", '"a?[2J"'),
    ("skx", ",".join(f"r{i}" for i in range(129)), "at most 128 events"),
])
def test_a_mistake_is_pointed_at(one_box, machine, spec, words):
    result = listing(one_box, machine, "--encode", spec)
    assert result.status == 2 and words in result.stderr


@pytest.mark.parametrize("machine, files, cpuid, spec, expected", [
    ("skx", "perfmon", "GenuineIntel-6-F0-4", "made_up.stalls:u,MADE_UP.FAR,inst_retired.any",
     [dict(config=0xc8004a3, exclude_kernel=1), dict(config=0x1b7, config1=0x10001),
      dict(config=0xc0)]),
    ("skx", "perfmon", "GenuineIntel-6-F0-4", "unc_made_up.reads",
     [dict(type=13, config=0x304), dict(type=14, config=0x304)]),
    ("adl", "perfmon", "GenuineIntel-6-F1-2", "made_up.stalls,cpu_atom/made_up.stalls,edge/",
     [dict(type=8, config=0x734), dict(type=4, config=0xc8004a3), dict(type=8, config=0x40734)]),
    ("zen3", "linux", "AuthenticAMD-26-2-1", "made_up.tags", [dict(config=0x100001f8e)]),
    ("neoverse", "linux", "0x00000000413fff01", "made_up_rd", [dict(type=8, config=0x40)]),
])
def test_event_files(one_box, machine, files, cpuid, spec, expected):
    events = encode(one_box, machine, spec, EVENT_FILES=DATA / "files" / files, CPUID=cpuid)
    assert_events(events, expected)


@pytest.mark.parametrize("files, cpuid, words", [
    ("perfmon", "GenuineIntel-6-F0-4", "needs a filter"),
    ("perfmon", "GenuineIntel-6-F0-5", "does not list the CPU GenuineIntel-6-F0-5"),
    (".", "GenuineIntel-6-F0-4", "has no mapfile.csv"),
])
def test_event_files_that_cannot_serve(one_box, files, cpuid, words):
    result = listing(one_box, "skx", "--encode", "unc_made_up.matches",
                     EVENT_FILES=DATA / "files" / files, CPUID=cpuid)
    assert result.status == 2 and words in result.stderr


def test_the_shim_is_handed_plain_encodings(one_box):
    result = one_box.tool("record", "--events", "made_up.far", "printenv", "PMUSHIM_ALIASES",
                          SYSFS=DATA / "sysfs/skx", EVENT_FILES=DATA / "files/perfmon",
                          CPUID="GenuineIntel-6-F0-4")
    assert result.stdout == "made_up.far=cpu/event=0xb7,umask=0x1,config1=0x10001/\n"
    assert not one_box.report().json.get("problems")


def test_list_shows_descriptions_and_encodings(one_box):
    text = listing(one_box, "skx", "-v", "--details", "l2_rqsts.all_code*", "energy-pkg", "ipc",
                   pfm="skx").stdout
    for words in ("config=0xe424", "power/energy-pkg/", "Joules", "instructions / cycles"):
        assert words in text
    assert "task-clock " not in text


def test_list_says_what_opens(box):
    lines = [line.split() for line in box.check(box.pmushim, "list", "sw").stdout.splitlines()]
    state = {words[0]: words[1] for words in lines if len(words) > 1}
    assert state["context-switches"] == "ok"
    assert state["cpu-migrations"] == ("ok" if box.mode == "root" else "not")
    assert state["alignment-faults"] == dict(root="ok", user="user", denied="not")[box.mode]


def test_list_suggests(one_box):
    result = one_box.tool("list", "cylces")
    assert result.status == 1 and 'did you mean "cycles"?' in result.stderr
