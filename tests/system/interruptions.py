"""Kills a run at a random moment, does a user's work, runs it again with both answers, and looks for that work."""

import random
import shutil
import time

from support import contents, stand_in_wheel, wheel


def offer_bulky_releases(index):
    """With enough files that a kill can come while they are being copied."""
    for version in ("2.20.0", "2.22.1"):
        files = {f"tensorflow/part{n % 9}/file{n}.py": f"# {version} {n}\n" * 500 for n in range(int(version[3]), 150)}
        index.add(*stand_in_wheel("tensorflow-cpu", version, "Requires-Dist: six\n", **files))
    index.add(*wheel("six", "1.0", {"six.py": "six = 6"}))


class Work:
    """Files that a user saves, and edits of those that are there. Each has a mark of its own."""

    def __init__(self, seed):
        self.random, self.marks, self.saved = random.Random(seed), [], {}

    def kill(self, process):
        """Soon after one of its first lines of progress."""
        for _ in range(self.random.randint(1, 7)):
            process.stderr.readline()
        time.sleep(self.random.random() ** 3 * 0.3)
        process.kill()
        process.communicate()

    def do(self, folder):
        folder.mkdir(exist_ok=True)
        entries = [path for path in sorted(folder.rglob("*")) if not path.is_symlink()]
        entries = [path for path in entries if not any(map(is_bookkeeping, path.relative_to(folder).parts))]
        folders = [folder, *(path for path in entries if path.is_dir())]
        files = [path for path in entries if path.suffix in (".py", ".cc", ".bazelrc") or path.name == "activate"]
        # An installer's own files are told by their time, within what a person could do.
        time.sleep(0.4)
        for _ in range(6):
            mark = f"\n# work {self.random.getrandbits(64)}\n".encode()
            self.marks.append(mark)
            kind = self.random.choice(["save", "save", "append", "replace"]) if files else "save"
            if kind == "save":
                path = self.random.choice(folders) / self.random.choice(["", "mine"]) / f"{len(self.marks)}.txt"
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(mark)
                self.saved[path] = mark
            elif kind == "append":
                with self.random.choice(files).open("ab") as file:
                    file.write(mark)
            else:
                path = self.random.choice(files)
                path.with_name("editor.tmp").write_bytes(path.read_bytes() + mark)
                shutil.move(path.with_name("editor.tmp"), path)

    def check(self, folder):
        assert {path: path.read_bytes() for path in self.saved} == self.saved
        everything = b"".join(data for data in contents(folder).values() if isinstance(data, bytes))
        assert [mark for mark in self.marks if mark not in everything] == []

    def survives(self, folder, start, finish):
        """`start` starts the command with these further arguments, and `finish` gives it an answer."""
        self.kill(start("--yes", "--verbose"))
        self.do(folder)
        before = files_in(folder)
        finish(start(), "n\n")
        assert files_in(folder) == before
        done = finish(start(), "y\ny\n")
        self.check(folder)
        return done


def is_bookkeeping(name):
    return name.startswith((".tensorup", ".tmp", "bazel-")) or name.endswith("-info") or name in (".git", "__pycache__")


def files_in(folder):
    return {
        name: data
        for name, data in contents(folder).items()
        if not name.endswith(("lock", ".pyc")) and data is not True
    }
