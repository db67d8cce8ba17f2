"""What fetch gets besides archives, bundles, and the cache command. The loopback server stands in for every maker."""

import io
import json
import os
import sys
import tarfile

import pytest
from flaky_server import LOAD, entries, noise, pack, sha256, write_tree
from support import User, contents, errors, script, wheel
from test_fetch_network import DATA, declare, server, states, user  # noqa: F401

# ruff: noqa: F811


def mirrored(server):
    """Flags that send every https address to the server, as /HOST/PATH."""
    return ["--mirror", f"https://={server.address}/", "--tries", 1]


def publish_bazel(server, version, platform="linux-x86_64"):
    """A zip laid out as Bazel's program is, whose default WORKSPACE declares three archives."""
    calls = [server.archive(name, name.encode()) for name in ("rules_own", "tools_windows", "remotejdk11_linux")]
    jar = pack({"com/rules/own.WORKSPACE": LOAD + "".join(calls)}, "zip", "")
    files = {"A-server.jar": jar, "build-label.txt": version}
    program = pack(files, "zip", "")
    name = f"releases.bazel.build/{version}/release/bazel-{version}-{platform}"
    server.add(name, program)
    server.add(name + ".sha256", f"{sha256(program)}  bazel\n".encode())
    return name


def with_pip(user, index):
    script(user.home / "bin/python3", f'exec {sys.executable} "$@"')
    user.variables |= {"PATH": str(user.home / "bin"), "PIP_INDEX_URL": index.url, "PIP_RETRIES": "0"}


def locked_workspace(user, index, *calls):
    """As from TensorFlow 2.14, with packages for both systems."""
    lines = []
    for name, marker in [("alpha", ""), ("beta", ""), ("colorama", '; sys_platform == "win32"'), ("nvidia-x", "")]:
        file, data = wheel(name, "1.0", {})
        index.add(file, data)
        lines.append(f"{name}==1.0 {marker} \\\n    --hash=sha256:{sha256(data)}\n")
    write_tree(user.work, {"requirements_lock_3_11.txt": "".join(lines)})
    declare(user, *calls, 'pip_parse(name = "pypi", requirements_lock = "//:requirements_lock_3_11.txt")\n')


def test_bazel_comes_in_the_checkouts_version_with_its_own_downloads(user, server):
    publish_bazel(server, "6.1.0")
    write_tree(user.work, {"WORKSPACE": "", ".bazelversion": "6.1.0\r\n# A comment\r\n"})
    assert [item["name"] for item in user.json("fetch", "--list")["unresolved"]] == ["Bazel"]
    report = user.json("fetch", "--no-ask", *mirrored(server))
    assert states(report) == {"rules_own": "downloaded", "tools_windows": "on-demand", "remotejdk11_linux": "on-demand"}
    assert (report["bazel"], report["unresolved"]) == ("6.1.0", [])
    assert os.access(report["bazel_path"], os.X_OK)
    assert "on-demand" not in states(user.json("fetch", "--no-ask", "--all", *mirrored(server))).values()


def test_a_bazel_with_the_wrong_hash_is_not_kept(user, server):
    server.files[publish_bazel(server, "6.1.0")] = b"#!/bin/sh\n"
    declare(user, server.archive("a", DATA))
    report = user.json("fetch", "--bazel", "6.1.0", *mirrored(server)[:2])
    assert [(f["cause"], f["severity"]) for f in report["findings"]] == [("checksum-mismatch", "warning")]
    assert (report["bazel_path"], states(report)) == (None, {"a": "downloaded"})


def test_an_archive_that_the_named_target_does_without_is_only_a_warning(user, server):
    declare(user, server.archive("dead", DATA, 404, 404))
    flags = ["fetch", "--tries", 1, "--bazel", script(user.home / "bazel", "echo bazel 6.1.0")]
    assert errors(user.json(*flags, status=1)) == ["download-failed"]
    report = user.json(*flags, "--target", "//:small")
    assert (report["confirmed"], [finding["severity"] for finding in report["findings"]]) == (True, ["warning"])


def test_an_old_tensorflow_gets_the_catalogs_bazel_and_a_distdir_without_collisions(user, server):
    publish_bazel(server, "0.15.0")
    calls = [
        f'http_file(name = "{n}", url = "{server.add(f"{n}/v1.zip", n.encode())}", sha256 = "{sha256(n.encode())}")\n'
        for n in "ab"
    ]
    write_tree(user.work, {"WORKSPACE": "".join(calls), "tensorflow/tools/pip_package/setup.py": "_VERSION = '1.12.0'"})
    for _ in range(2):
        report = user.json("fetch", *mirrored(server))
        folders = [flag.split("=")[1] for flag in report["bazel_flags"] if flag.startswith("--experimental_distdir=")]
        assert sorted((user.work / folder / "v1.zip").read_text() for folder in folders) == ["a", "b"]
    assert (report["bazel"], report["confirmed"]) == ("0.15.0", None)


def test_the_source_comes_at_a_tag_and_the_users_changes_stay(user, server):
    source = pack({"WORKSPACE": LOAD + server.archive("a", DATA), "dir/é.txt": "text"})
    server.add("github.com/tensorflow/tensorflow/archive/v9.1.0-rc1.tar.gz", source, "portal", "drop")
    flags = ["fetch", "--tf", "9.1.0rc1", "--checkout", "tf", *mirrored(server)[:2]]
    report = user.json(*flags)
    assert ([f["cause"] for f in report["findings"]], states(report)) == (["unverified"], {"a": "downloaded"})
    assert (user.work / "tf/dir/é.txt").read_text() == "text"

    write_tree(user.work, {"tf/dir/é.txt": "mine", "other/file": "mine"})
    server.requests.clear()
    assert user.json(*flags, "--sha256", sha256(source))["findings"] == []
    assert ((user.work / "tf/dir/é.txt").read_text(), server.requests) == ("mine", [])
    assert errors(user.json("fetch", "--tf", "9.1.0rc1", "--checkout", "other", "--offline", status=2)) == ["bad-input"]
    assert contents(user.work / "other") == {"file": b"mine"}


def test_a_branch_is_fetched_anew_and_a_known_tag_is_held_to_its_hash(user, server):
    for content in ("# one", "# two"):
        server.add("github.com/tensorflow/tensorflow/archive/master.tar.gz", pack({"WORKSPACE": content}))
        user.json("fetch", "--tf", "master", "--checkout", content, *mirrored(server))
        assert (user.work / content / "WORKSPACE").read_text() == content
    server.add("github.com/tensorflow/tensorflow/archive/v2.14.1.tar.gz", pack({"WORKSPACE": ""}))
    assert errors(user.json("fetch", "--tf", "2.14", *mirrored(server)[:2], status=1)) == ["checksum-mismatch"]


def test_a_source_that_cannot_be_downloaded_may_be_fetched_by_hand(user, server):
    source = pack({"WORKSPACE": ""})
    (user.home / "download").write_bytes(source)
    assert "--checkout" in user.json("fetch", "--tf", "9.1.0", *mirrored(server), status=1)["findings"][0]["fix"][0]
    flags = ["fetch", "--tf", "9.1.0", "--sha256", sha256(source), *mirrored(server)]
    assert "--add" in user.json(*flags, status=1)["findings"][0]["fix"][0]
    assert user.json(*flags, "--add", user.home / "download")["findings"] == []
    assert (user.work / "tensorflow-9.1.0/WORKSPACE").is_file()


def test_the_users_own_bazelrc_counts_and_an_overridden_repository_is_read_from_its_folder(user, server):
    write_tree(user.work, {"vendor/deps.bzl": LOAD + "def deps():\n    " + server.archive("inner", DATA)})
    declare(user, server.archive("outer", b"gone"), 'load("@outer//:deps.bzl", "deps")\ndeps()\n')
    write_tree(user.home, {".bazelrc": "build:mine --override_repository=outer=%workspace%/vendor"})
    assert states(user.json("fetch", "--list")) == {"outer": "missing"}
    report = user.json("fetch", "--config", "mine")
    assert (states(report), report["unresolved"]) == ({"inner": "downloaded"}, [])


def test_nvidias_archives_come_by_its_list(user, server):
    def entry(product, name):
        server.add(f"developer.download.nvidia.com/compute/{product}/redist/{name}", name.encode())
        return {"relative_path": name, "sha256": sha256(name.encode()), "size": "1"}

    def component(name):
        return {"name": name, **{key: entry("cuda", f"{name}-{key}") for key in ("linux-x86_64", "windows-x86_64")}}

    lists = {
        "cuda/redist/redistrib_12.5.1.json": {"release_date": "?"} | {n: component(n) for n in ("cuda_nvcc", "nsight")},
        "cudnn/redist/redistrib_9.3.0.json": {
            "cudnn": {"name": "cuDNN", "linux-x86_64": {f"cuda{n}": entry("cudnn", f"for{n}") for n in (11, 12, 13)}}
        },
    }
    for name, content in lists.items():
        server.add("developer.download.nvidia.com/compute/" + name, json.dumps(content).encode())
    report = user.json("fetch", "--nvidia", "cudnn=9.3.0", "--nvidia", "cuda=12.5.1", *mirrored(server))
    assert [archive["urls"][0].split("/")[-1] for archive in report["archives"]] == ["for12", "cuda_nvcc-linux-x86_64"]
    assert (
        "libfoo"
        in user.json("fetch", "--nvidia", "cuda/libfoo=12.5.1", "--offline", status=2)["findings"][0]["summary"]
    )


def test_a_locked_package_that_cannot_be_had_does_not_stop_the_others(user, index):
    with_pip(user, index)
    locked_workspace(user, index)
    kept = index.files.pop("alpha-1.0-py3-none-any.whl")
    report = user.json("fetch", status=1)
    assert (errors(report), [w["name"] for w in report["wheels"]]) == (
        ["download-failed"],
        ["beta-1.0-py3-none-any.whl"],
    )

    index.requests.clear()
    (user.home / "alpha-1.0-py3-none-any.whl").write_bytes(kept)
    report = user.json("fetch", "--add", user.home / "alpha-1.0-py3-none-any.whl")
    assert (len(report["wheels"]), index.requests) == (2, [])
    assert "--repo_env=PIP_NO_INDEX=1" in report["bazel_flags"]


def test_a_bundle_carries_everything_to_a_machine_with_no_network(user, server, index, tmp_path):
    with_pip(user, index)
    publish_bazel(server, "6.1.0")
    inner = pack({"deps.bzl": LOAD + "def deps():\n    " + server.archive("inner", DATA)})
    locked_workspace(user, index, server.archive("outer", inner), 'load("@outer//:deps.bzl", "deps")\ndeps()\n')
    write_tree(user.work, {".bazelversion": "6.1.0"})
    bundle = tmp_path / "all.tar"
    made = user.json("fetch", "--no-ask", "--bundle", bundle, *mirrored(server))
    with tarfile.open(bundle) as archive:
        assert f"files/{sha256(DATA)}" in archive.getnames()

    (tmp_path / "far").mkdir()
    far = User(tmp_path / "far", {"PATH": ""})
    server.requests.clear()
    unpacked = far.json("fetch", "--from-bundle", bundle)
    assert (len(unpacked["wheels"]), set(states(unpacked).values())) == (2, {"added"})
    report = far.json("fetch", "--checkout", user.work, "--offline")
    assert (states(report).keys(), report["wheels"]) == (states(made).keys(), made["wheels"])
    assert (report["findings"], server.requests) == ([], [])
    assert os.access(report["bazel_path"], os.X_OK)
    assert len(list(far.home.glob(".cache/tensorup/downloads/tensorup/v1/wheels/*.whl"))) == 2


def test_a_bundle_for_another_machine_holds_that_machines_things(user, server, index):
    with_pip(user, index)
    publish_bazel(server, "6.1.0", "windows-x86_64.exe")
    locked_workspace(user, index)
    machine = user.machine(os={"kind": "windows", "arch": "x86_64"})
    report = user.json("fetch", "--bazel", "6.1.0", "--machine", machine, "--bundle", "b.tar", *mirrored(server))
    assert states(report)["tools_windows"] == "downloaded"
    assert [w["name"].split("-")[0] for w in report["wheels"]] == ["alpha", "beta", "colorama"]
    (user.work / "WORKSPACE").unlink()
    assert "made for windows-x86_64" in user.json("fetch", "--from-bundle", "b.tar")["findings"][0]["summary"]


def test_no_bundle_is_written_with_something_missing(user, server):
    declare(user, server.archive("a", DATA, 404))
    assert user.json("fetch", "--bundle", "b.tar", "--tries", 1, status=1)["bundle"] is None
    assert [path.name for path in user.work.iterdir()] == ["WORKSPACE"]
    assert user.json("fetch", "--bundle", "b.tar", "--offline", "--allow-missing", status=1)["bundle"]


def bundle_of(members, **changes):
    index = {"format": 1, "platform": "linux-x86_64", "bazel": "", "unlisted": {}, "wheels": {}, "archives": []}
    return pack({"tensorup-bundle.json": json.dumps(index | changes), **members}, "", "")


X = sha256(b"x")


@pytest.mark.parametrize(
    ("data", "status", "words"),
    [
        (b"", 2, "not a bundle"),
        (pack({"a": "b"}), 2, "not a bundle"),
        (bundle_of({}, format=2), 2, "newer tensorup"),
        (bundle_of({"../../escaped": "x"}), 2, "does not belong in a bundle"),
        (bundle_of({f"files/{X}": "x"}, wheels={"../../../../../../escaped": X}), 2, "outside"),
        (bundle_of({}, unlisted={"url": "../../escaped"}), 2, "not a bundle"),
        (bundle_of({f"files/{X}": "y"}, wheels={"a.whl": X}), 1, "damaged"),
        (bundle_of({}, wheels={"a.whl": X}), 2, "cut short"),
        (bundle_of({f"files/{sha256(DATA)}": DATA}, wheels={"a.whl": sha256(DATA)})[:100_000], 2, "damaged"),
    ],
    ids=range(9),
)
def test_a_bad_bundle_is_refused_and_writes_nothing_outside(user, tmp_path, data, status, words):
    (user.work / "b.tar").write_bytes(data)
    assert words in user.json("fetch", "--from-bundle", "b.tar", status=status)["findings"][0]["summary"]
    assert (entries(user.cache), list(tmp_path.rglob("escaped"))) == (set(), [])


@pytest.mark.parametrize(
    "members",
    [
        [("top/../../escaped", None)],
        [("top/link", "../.."), ("top/link/escaped", None)],
        [("top/link", "/tmp")],
        [("top/a/self", ".."), ("top/out", "a/self/..")],
        [("top/round", "round")],
    ],
)
def test_a_source_that_would_lead_outside_its_folder_is_not_unpacked(user, server, members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, target in [("top/WORKSPACE", None), *members]:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = (tarfile.SYMTYPE, target) if target else (tarfile.REGTYPE, "")
            archive.addfile(entry)
    server.add("github.com/tensorflow/tensorflow/archive/main.tar.gz", data.getvalue())
    assert "outside" in user.json("fetch", "--tf", "main", *mirrored(server), status=2)["findings"][0]["summary"]
    assert contents(user.work) == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them_give_the_same_list(user, server, encoding):
    text = f"# café\n\n{LOAD}\n\n{server.archive('a', DATA)}"
    write_tree(user.work, {"WORKSPACE": text, ".bazelversion": "\n6.1.0\n"})
    plain = user.json("fetch", "--list")
    for file in user.work.iterdir():
        file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
    assert (user.json("fetch", "--list"), plain["bazel"], len(plain["archives"])) == (plain, "6.1.0", 1)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_continued_line_of_a_bazelrc_is_read_with_any_line_end(user, server, end):
    declare(user, server.archive("a", DATA))
    write_tree(user.work, {".bazelrc": f"build \\{end}  --override_repository=a=here{end}"})
    assert user.json("fetch", "--list")["archives"] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--checkout", "nowhere"], "nowhere is not a folder"),
        (["--checkout", ".."], "has no WORKSPACE"),
        (["--checkout", "broken"], "//:WORKSPACE:2: a string is not closed"),
        (["--mirror", "https://a"], "FROM=TO"),
        (["--add", "nothing"], "cannot read nothing"),
        (["--cacert", "nothing"], "cannot read"),
        (["--cache", "WORKSPACE"], "not a folder"),
        (["--config", "nothing"], "defines the configuration nothing"),
        (["--bazel", "WORKSPACE"], "is not Bazel"),
        (["--python", "three"], "not one version"),
        (["--tf", "../x"], "not a version, tag"),
        (["--sha256", X], "is for the source archive of --tf"),
        (["--list", "--bundle", "b"], "excludes"),
        (["--list", "--tf", "2.16.2"], "cannot get the source that --tf names"),
    ],
)
def test_bad_input_is_named(user, arguments, words):
    write_tree(user.work, {"WORKSPACE": "", "broken/WORKSPACE": 'x = 1\ny = "'})
    done = user.run("fetch", "--offline", *arguments)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_cache_shows_and_prunes_only_what_is_old_or_corrupt(user, server):
    assert "is empty" in user.run("cache").stdout
    files = {name: noise(2000, name) for name in ("fresh", "old", "corrupt")}
    declare(user, *(server.archive(name, data) for name, data in files.items()))
    paths = {archive["name"]: user.work / archive["path"] for archive in user.json("fetch")["archives"]}
    os.utime(paths["old"], (0, 0))
    paths["corrupt"].write_bytes(b"?" * 2000)
    write_tree(user.cache.parent, {"uv/simple-v18/file": "four", "uv/CACHEDIR.TAG": "", "mine": "not tensorup's"})
    assert [(part["name"], part["bytes"]) for part in user.json("cache")["parts"]] == [("downloads", 6000), ("uv", 4)]

    before = contents(user.cache)
    assert user.json("cache", "--prune", "--dry-run")["pruned"]["bytes"] == 4000
    assert user.run("cache", "--prune", answer="n\n").returncode == 1
    assert contents(user.cache) == before
    assert user.json("cache", "--prune", "--yes")["pruned"]["corrupt"] == 1
    assert entries(user.cache) == {sha256(files["fresh"])}
    assert user.json("cache", "--clear", "--yes")["parts"] == []
    assert (user.cache.parent / "mine").is_file()
