"""Finds the examples in the README and docs/, and sets the scene in which they run."""

import re
import shlex
import shutil
from dataclasses import dataclass

from harness import PATH, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.M | re.S)

# Examples run only these. Anything else may need a service, the network or privilege.
PROGRAMS = {"pmushim", "build/pmushim", "./app", "./server", "./start.sh", "mpirun", "cat", "cc",
            "cp", "echo", "env", "export", "go", "grep", "head", "java", "ls", "mkdir", "node",
            "python3", "sleep", "sort", "sqlite3", "taskset", "make"}
CANNOT_RUN = {
    r"\bmake +[a-z]|\bsudo\b": "it works on the checkout, as .ci/run and test_install.py do",
    r"pkg-config": "it needs an install, as test_install.py makes",
    r"--tui": "it needs a terminal",
    r"perfmon|l2_rqsts": "it needs a vendor's events, and that CPU",
    r"--(since|until) \d+:": "it depends on the time of day",
    r"https?://": "it needs a server",
}
# What a reader would put for each placeholder.
PLACEHOLDERS = {r" \[[A-Z -][^][]*\](\.\.\.)?": "", r"\bBEFORE\b": "before", r"\bAFTER\b": "after",
                r"--run NAME --run NAME": "--run first --run second", r"\bDIR\b": "pmushim.data",
                r"\bFILE\b": "file", r"-p (4711|PID|\$\(pidof \w+\))": "-p $(server)",
                r"&$": "& await"}
FILES = {
    "server": "#!/bin/sh\ntouch started; exec ./app 2\n",
    "start.sh": "#!/bin/sh\n./app\n",
    "Makefile": "all:\n\tcc -c -xc /dev/null -o /dev/null\n",
    "my.ini": "freq = 4k\n",
    "app.js": "for (let i = 0; i < 1e8; i++);\n",
    "App.java": "class App { public static void main(String[] words) {} }\n",
    "app.py": "sum(range(10**7))\n",
}
FUNCTIONS = """
await() { until [ -e started ]; do sleep 0.01; done; rm started; }
server() { LD_PRELOAD=libpmushim.so ./server >/dev/null & await; echo $!; }
"""
# What an example takes for granted, besides a recorded run of ./app, by what it mentions.
SCENES = {
    r"node1/": "for n in 1 2; do pmushim record --run job -o node$n/pmushim.data ./app; done",
    r"--rank": "mpirun -np 4 pmushim record ./app",
    r"\bdiff\b": "for run in first second; do pmushim record --run $run ./app; done\n"
                 "cp -r pmushim.data before; cp -r pmushim.data after",
    r"pprof .*app.pb.gz": "pmushim report --format pprof -o app.pb.gz",
    r"report .*\.pack": "for pack in run web-0 web-1; do pmushim pack -o $pack.pack; done",
    r"app\.jar": "javac App.java; jar cfe app.jar App App.class",
    r"report profiles": "cp -r pmushim.data profiles",
    r"--(by-)?state": "pmushim record -e cpu,wall ./app",
    r"pmushim windows|--window|--since": "pmushim record --rotate 1s ./app 1.2",
}


@dataclass
class Example:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def commands(self):
        """A shell block's lines, or those after a prompt in a transcript, without comments."""
        lines = self.text.replace("\\\n", " ").splitlines()
        if self.language != "sh":
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        return [code for line in lines if (code := re.sub(r"(^|\s)# .*", "", line).strip())]


def examples(*languages):
    found = []
    for page in PAGES:
        text = page.read_text()
        found += [Example(page.stem, text.count("\n", 0, block.start()) + 1, block[2], block[3])
                  for block in FENCE.finditer(text) if block[2] in languages]
    return found


def filled_in(command):
    for pattern, value in PLACEHOLDERS.items():
        command = re.sub(pattern, value, command)
    return command


def programs_of(command):
    """The first word of each simple command, and of each that follows a `--`."""
    words = shlex.shlex(command, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    starts = True
    for word in words:
        if starts and not re.match(r"\w+=", word):
            yield word
            starts = False
        starts |= word in ("|", "||", "&", "&&", ";", "--", "(")


def why_not(command):
    """Says why a command cannot run here, or returns None."""
    for pattern, reason in CANNOT_RUN.items():
        if re.search(pattern, command):
            return reason
    for program in programs_of(command):
        if program not in PROGRAMS:
            return f"it runs {program}"
        if "pmushim" not in program and "/" not in program and not shutil.which(program, path=PATH):
            return f"no {program}; see `make setup-full`"
    return None


def set_scene(box, commands):
    """Fills the box as a reader's folder. Returns the start of a script, and variables."""
    shutil.copy(box.program("example_app"), box.dir / "app")
    (box.dir / "build").symlink_to(box.stage)
    (box.mkdir(box.dir / "bin") / "pmushim").symlink_to(box.pmushim)
    for name, content in FILES.items():
        box.write(name, content).chmod(0o755)
    text = "\n".join(commands)
    scenes = [scene for mention, scene in SCENES.items() if re.search(mention, text)]
    start = "\n".join([FUNCTIONS, "pmushim record ./app", *scenes])
    return start, dict(PATH=f"{box.dir}/bin:{PATH}", LD_LIBRARY_PATH=box.stage)
