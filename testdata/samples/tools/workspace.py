"""Writes the repetitive sample sources: workspace.py KIND, in the current folder.

Everything is made up, and the same on every run. The faults are planted.
"""

import os
import pathlib
import random
import subprocess
import sys

NOUNS = "anchor ballast cargo depot escort freight gantry harbour invoice jetty keel ledger manifest notice orders pilot".split()
VERBS = "load store merge audit quote renew cancel export".split()
PEOPLE = ["Ilse Varnholt", "Tomo Quillfeather", "Bram Oddny"]
rng = random.Random(7)


def write(path, text):
    path = pathlib.Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def each(path, head, body, tail="", nouns=6, odd=""):
    """Writes a file for each noun, with a body for some verbs. The fourth file also gets odd."""
    for i, noun in enumerate(NOUNS[:nouns]):
        def fill(text, verb=""):
            return text.replace("NOUN", noun).replace("Noun", noun.title()).replace("VERB", verb)
        bodies = "".join(fill(body, verb) for verb in rng.sample(VERBS, rng.randint(1, 3)))
        write(fill(path), fill(head) + bodies + (fill(odd) if i == 3 else "") + tail)


def javascript():
    each("legacy/NOUN.js", "", "exports.VERBNoun = function (rows, options) {\n  var total = 0;\n  let first = rows[0];\n"
         "  if (first == null) return total;\n  return rows.length;\n};\n", odd="exports.port = defaultPort;\n")
    each("typed/NOUN.ts", "interface Noun { id: number; note?: string }\n",
         "export function VERBNoun(item: Noun, by): string {\n  if (item.note.length > by) return item.id;\n  return '';\n}\n",
         odd="export const spare: Noun = { id: 1, colour: 'teal' };\n")
    pages = [f"{noun}-{verb}" for noun in NOUNS for verb in VERBS[:2]]
    for page in pages:
        write(f"pages/{page}.js", f"export default {[rng.random() for _ in range(rng.randint(20, 300))]};\n")
    write("main.js", "window.pages = [" + ",".join(f"() => import('./pages/{p}.js')" for p in pages) + "];\n")
    write("index.html", '<script type="module" src="/main.js"></script>\n')


def python():
    each("legacy/NOUN.py", "import os, sys\n",
         "def VERB_NOUN(rows, seen=[]):\n    count=len(rows)\n    if rows == None: return 0\n    return len(seen)\n",
         odd="def port() -> int:\n    return default_port\n")


def ruby():
    each("legacy/NOUN.rb", "class Noun\n", '  def VERB(rows, extra)\n    if not rows.size == 0 then\n      return "VERB"\n    end\n  end\n', "end\n",
         nouns=4, odd="  def port\n    spare = 1\n  end\n")


def shell():
    each("legacy/NOUN.sh", "#!/bin/sh\n", "VERB_NOUN() {\n  cd $1\n  cp `ls *.VERB` $TARGET\n}\n", nouns=4, odd='rm -rf "$STAGE/"*\n')


def c():
    each("gates/NOUN.c", "#include <string.h>\n", "\nint VERB_NOUN(const char *name, int spare) {\n  int length = strlen(name);\n  return length;\n}\n",
         nouns=16, odd="\nint open_spillway(void);\nint main(void) { return open_spillway(); }\n")


def java():
    each("legacy/Noun.java", "import java.util.*;\n\nclass Noun {\n", "    void VERB(List rows) {\n        rows.add(new Integer(1));\n    }\n", "}\n",
         nouns=4, odd='    int port() { return "8080"; }\n    void close() { flushAll(); }\n')


def csharp():
    each("Noun.cs", "namespace Windmill;\n\npublic class Noun\n{\n",
         "    public int VERB(string? name)\n    {\n        int spare = 0;\n        return name.Length;\n    }\n", "}\n",
         nouns=5, odd='#if BROKEN\n    public int Port() => "8080";\n    public void Close() => FlushAll();\n#endif\n')


def crates():
    """Crates outside the project, which stand in for a registry's, and a project that needs them."""
    names = [f"{noun}-{verb}" for noun in NOUNS for verb in VERBS[:3]]
    manifest = '[package]\nname = "{}"\nversion = "1.4.0"\nedition = "2021"\n'
    for name in names:
        write(f"../crates/{name}/Cargo.toml", manifest.format(name))
        write(f"../crates/{name}/src/lib.rs", "")
        write(f"../crates/{name}/.cargo-checksum.json", '{"files": {}}')
    write(".cargo/config.toml", '[source.crates-io]\nreplace-with = "near"\n[source.near]\ndirectory = "../crates"\n')
    write("Cargo.toml", manifest.format("wharf") + "[dependencies]\n" + "".join(f'{name} = "1"\n' for name in names))
    write("src/main.rs", "fn main() {\n    let spare = 1;\n}\n")


def automake():
    c()
    write("configure.ac", "AC_INIT([sluice], [1.0])\nAM_INIT_AUTOMAKE([foreign subdir-objects])\nAM_SILENT_RULES([yes])\nAC_PROG_CC\nAC_PROG_RANLIB\n"
          f"AC_CONFIG_FILES([Makefile {' '.join(f'{verb}/Makefile' for verb in VERBS)}])\nAC_OUTPUT\n")
    write("Makefile.am", f"SUBDIRS = {' '.join(VERBS)}\nlib_LIBRARIES = libgates.a\nlibgates_a_SOURCES = {' '.join(f'gates/{noun}.c' for noun in NOUNS)}\n")
    for verb in VERBS:
        write(f"{verb}/Makefile.am", "")


def perl():
    for noun in NOUNS:
        for verb in VERBS[:3]:
            plan = "skip_all => 'no pilot on duty'" if (noun, verb) == ("pilot", "merge") else "tests => 1"
            write(f"many/{noun}-{verb}.t", f"use Test::More {plan};\npass;\n")


def service(noun, verb):
    return (f'"""{verb.title()}s a {noun} record."""\n\nfrom shipyard import store\n\nRETRY_LIMIT = {rng.randint(2, 9)}\n\n\n'
            f"def {verb}_{noun}(key, timeout={rng.choice([5, 10, 30])}):\n    record = store.fetch(\"{noun}\", key, timeout=timeout)\n"
            f"    if record is None:\n        raise LookupError(f\"no {noun} {{key}} to {verb}\")\n    return store.{verb}(record, RETRY_LIMIT)\n")


def repository():
    """A source tree with a history, and changes that are not committed."""
    def git(*args, day=0):
        who, when = PEOPLE[day % 3], f"{1900000000 + day * 81234} +0000"
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER")
               for key, value in (("NAME", who), ("EMAIL", who.split()[0].lower() + "@example.test"), ("DATE", when))}
        subprocess.run(["git", *args], env=os.environ | env, check=True, stdout=subprocess.DEVNULL)

    git("init", "-b", "main")
    for day, noun in enumerate(NOUNS):
        for verb in VERBS:
            write(f"services/{noun}/handlers/{verb}.py", service(noun, verb))
            write(f"services/{noun}/tests/test_{verb}.py", f"def test_{verb}():\n    assert {verb}_{noun}(1, timeout=1)\n")
        write("SERVICES.md", "".join(f"- {name}: owned by team {len(name)}\n" for name in NOUNS[:day + 1]))
        git("add", ".")
        git("commit", "-m", f"Add the {noun} service", "-m", f"The yard office kept {noun} records on paper.", day=day)
    for noun in NOUNS[:12]:
        for verb in VERBS[:2]:
            write(f"services/{noun}/handlers/{verb}.py", service(noun, verb) + "# Reviewed.\n")
    git("add", "services/anchor", "services/cargo")
    git("rm", "-q", "services/pilot/tests/test_audit.py")
    write("notes/tariffs.txt", "ask about winter tariffs\n")


{f.__name__: f for f in (javascript, python, ruby, shell, c, java, csharp, crates, automake, perl, repository)}[sys.argv[1]]()
