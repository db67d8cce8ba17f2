"""The packages, installed outside the checkout.

The quick tests pack the ordinary program. The long ones take what `make dist` leaves in dist/, and the last commit by
its git URL, to real TensorFlow. They need micromamba, Wine, QEMU, debootstrap and root.
"""

import base64
import csv
import email
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import checkout
import linked
import notices
import pytest
import release
import release_notices
import source_build
import tensorup_backend
import uv
import wheels
from support import CHECKS, PROGRAM, ROOT, script
from test_portable import COMPILER, GLIBC, SYSROOT, system_tool

VERSION = checkout.version()
DIST = ROOT / "dist"
MAIN_JOB = ["install", "--env", "env", "--yes", "--json"]
PIP = [sys.executable, "-m", "pip"]


def attempt(someone, *command, **variables):
    return subprocess.run(
        command,
        cwd=someone.work,
        env={**someone.variables, **variables},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=1800,
    )


def run(someone, *command, **variables):
    done = attempt(someone, *command, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_verified(output):
    report = json.loads(output)
    assert report["verified"] and report["changed"]
    assert [check["name"] for check in report["verification"]["checks"]] == CHECKS
    return report


def pip_install(someone, wheel):
    run(someone, sys.executable, "-m", "venv", "--without-pip", "tools")
    run(someone, *PIP, "--python", "tools/bin/python", "install", "--no-index", wheel)
    return someone.work / "tools/bin/tensorup"


def files_in(archive):
    if archive.name.endswith(".tar.gz"):
        with tarfile.open(archive) as tar:
            return {entry.name: tar.extractfile(entry).read() for entry in tar}
    with zipfile.ZipFile(archive) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return wheels.write_wheel(tmp_path_factory.mktemp("wheel"), release.LINUX.platforms, PROGRAM, "the notices")


def test_the_wheel_holds_the_program_and_records_every_file(wheel):
    files, info = files_in(wheel), f"tensorup-{VERSION}.dist-info"
    assert files[f"tensorup-{VERSION}.data/scripts/tensorup"] == PROGRAM.read_bytes()
    assert files[f"{info}/licenses/LICENSE"] == (ROOT / "LICENSE").read_bytes()
    assert files[f"{info}/licenses/THIRD-PARTY-NOTICES.txt"] == b"the notices"

    rows = list(csv.reader(files.pop(f"{info}/RECORD").decode().splitlines()))
    assert rows.pop() == [f"{info}/RECORD", "", ""]
    assert [name for name, _, _ in rows] == list(files)
    for name, digest, size in rows:
        assert base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=") == hashlib.sha256(files[name]).digest()
        assert int(size) == len(files[name])

    said = subprocess.check_output([PROGRAM, "--version"], text=True).split()[-1]
    assert email.message_from_bytes(files[f"{info}/METADATA"])["Version"] == said
    pythons, _, platforms = (part.split(".") for part in wheel.stem.split("-")[2:])
    tags = email.message_from_bytes(files[f"{info}/WHEEL"]).get_all("Tag")
    assert tags == [f"{python}-none-{platform}" for python in pythons for platform in platforms]


def test_pip_installs_the_program_itself_and_removes_it(user, wheel):
    program = pip_install(user, wheel)
    assert program.read_bytes() == PROGRAM.read_bytes()
    assert_verified(run(user, program, *MAIN_JOB))
    run(user, *PIP, "--python", "tools/bin/python", "uninstall", "--yes", "tensorup")
    assert not program.exists()


def test_uvx_runs_it(user, wheel):
    uvx = [Path(uv.find_uv_bin()).with_name("uvx"), "--no-index", "--no-python-downloads"]
    assert_verified(run(user, *uvx, "--find-links", wheel.parent, "tensorup", *MAIN_JOB))


def test_pipx_installs_it(user, wheel, index):
    run(user, sys.executable, "-m", "pipx", "install", wheel, UV_DEFAULT_INDEX=index.url)
    assert_verified(run(user, user.home / ".local/bin/tensorup", *MAIN_JOB))


@pytest.mark.parametrize("target", [release.LINUX, release.WINDOWS], ids=lambda target: target.system)
def test_packages_depend_on_their_content_alone(tmp_path, monkeypatch, target):
    program = script(tmp_path / target.program.name, "true")

    def pack(name, epoch):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
        (tmp_path / name).mkdir()
        made = release.write_packages(tmp_path / name, target._replace(program=program), "the notices", [])
        return [file.read_bytes() for file in made]

    first = pack("first", "")
    os.utime(program, (1e9, 1e9))
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert pack("second", "") == first
    assert set(pack("dated", "1700000000")).isdisjoint(first)


def test_the_sdist_holds_all_the_source_and_describes_itself(user):
    name = tensorup_backend.build_sdist(str(user.work))
    held = {path.partition("/")[2] for path in files_in(user.work / name)}
    needed = {
        str(file.relative_to(ROOT)) for folder in ("src", "data", "cmake") for file in (ROOT / folder).rglob("*.*")
    }
    assert {file for file in needed if not file.endswith(".pyc")} <= held
    dry_run = ["install", "--dry-run", "--no-build-isolation", "--no-index", name]
    assert f"Would install tensorup-{VERSION}" in run(user, *PIP, *dry_run, PATH=os.defpath)


def test_without_a_compiler_pip_is_told_the_way_round(user):
    done = attempt(user, *PIP, "install", "--dry-run", "--no-index", ROOT)
    assert done.returncode != 0
    assert "There is no C++ compiler" in done.stderr and "A released wheel" in done.stderr
    assert "Traceback" not in done.stderr


def test_on_windows_the_source_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SystemExit, match=r"(?s)only on Linux.*A released wheel"):
        tensorup_backend.get_requires_for_build_wheel()


def test_asks_for_the_build_tools_that_are_absent_or_old(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    script(tmp_path / "cmake", "echo cmake version 3.9.6")
    assert source_build.missing_tools() == ["cmake>=3.25", "ninja>=1.10"]
    script(tmp_path / "cmake", "echo cmake version 4.0.1")
    script(tmp_path / "ninja", "echo 1.11.1")
    assert source_build.missing_tools() == []


def test_without_apt_a_missing_library_is_named(tmp_path, monkeypatch):
    (tmp_path / "hide.cmake").write_text("set(CMAKE_FIND_ROOT_PATH /none)\nset(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)")
    monkeypatch.setenv("CMAKE_TOOLCHAIN_FILE", str(tmp_path / "hide.cmake"))
    monkeypatch.setattr("private_packages.available", lambda: False)
    with pytest.raises(SystemExit, match=r'(?s)"CLI11".*libcli11-dev.*libre2-dev.*A released wheel'):
        tensorup_backend.build_wheel(str(tmp_path))


def test_every_library_that_cmake_finds_has_a_notice():
    def plain(name):
        return re.sub("[^a-z0-9]", "", name.lower().replace("++", "plusplus"))

    found = set(re.findall(r"find_package\(([\w-]+)", (ROOT / "CMakeLists.txt").read_text()))
    assert "CURL" in found
    for system, its_own in [("linux", {"Threads", "Iconv"}), ("windows", {"Threads", "OpenSSL"})]:
        noticed = [plain(library.name) for library in release_notices.libraries(system)]
        assert [name for name in found - its_own if not any(plain(name) in other for other in noticed)] == []


def test_a_linked_library_without_a_notice_stops_the_release(tmp_path):
    files = {
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.25)\nproject(p C)\nadd_subdirectory(src)",
        "src/CMakeLists.txt": "add_library(own own.c)\nadd_executable(p main.c)\n"
        "target_link_libraries(p own -l:libz.a -l:libcrypt.a -Wl,--as-needed -lm -Wl,-Map=tensorup.map)",
        "src/own.c": "#include <math.h>\ndouble own(double x) { return cos(x); }",
        "src/main.c": '#include "../header_only.h"\nint main() { return own(*zlibVersion()) + *crypt("", ""); }',
        "header_only.h": "const char *zlibVersion(void), *crypt(char*, char*); double own(double);",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    subprocess.run(["cmake", "-G", "Ninja", "."], cwd=tmp_path, check=True)
    subprocess.run(["ninja"], cwd=tmp_path, check=True)
    taken = linked.foreign_files(tmp_path)
    strangers = {Path(file).name for file in release_notices.without_notice("linux", taken)}
    assert "libz.a" in {Path(file).name for file in taken} - strangers
    assert {"header_only.h", "libcrypt.a"} <= strangers
    assert [file for file in taken if not Path(file).is_file()] == []
    with pytest.raises(checkout.PackagingError, match=r"notices\.toml lacks"):
        release_notices.collect("linux", tmp_path, taken)


def test_notices_carry_the_licences_that_they_cite_and_allow_no_gap(tmp_path):
    (tmp_path / "copyright").write_text("See /usr/share/common-licenses/Apache-2.0.")
    assert "END OF TERMS AND CONDITIONS" in notices.render("", [notices.Notice("one", [tmp_path / "copyright"])])
    with pytest.raises(checkout.PackagingError, match="licence of two"):
        notices.render("", [notices.Notice("two", [tmp_path / "LICENSE"])])


@pytest.mark.parametrize(
    ("served", "complaint"), [(b"#!/bin/sh\necho 2.9.0", None), (b"other", "checksum"), (b"", "404")]
)
def test_the_portable_build_gets_micromamba_or_says_why_not(user, index, served, complaint):
    digest = hashlib.sha256(b"#!/bin/sh\necho 2.9.0").hexdigest()
    text = re.sub(r'url = ".*"', f'url = "{index.add("tool", served)}"', (ROOT / "data/installers.toml").read_text())
    (user.work / "pins.toml").write_text(re.sub("[0-9a-f]{64}", digest, text))
    done = attempt(user, sys.executable, ROOT / "packaging/linux/get_micromamba.py", user.home, "pins.toml")
    if complaint:
        assert done.returncode == 1 and complaint in done.stderr and "put it on PATH" in done.stderr
        assert not list(user.home.iterdir())
    else:
        assert run(user, done.stdout.strip()) == "2.9.0\n"


def released(ending):
    found = list(DIST.glob(f"tensorup-{VERSION}-*{ending}"))
    assert len(found) == 1, f"run `make dist`: there is not one {ending} in {DIST}"
    return found[0]


def unpacked_program(folder):
    subprocess.run(["tar", "-xf", released(".tar.gz"), "--strip-components=1", "-C", folder], check=True)
    return folder / "tensorup"


def entering(root, *options):
    """The start of a command that runs in `root`, with a /proc and a /dev that end with it."""
    mounts = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec "$@"'
    return ["unshare", "--mount", "sh", "-c", mounts, root, system_tool("chroot", "coreutils"), *options, root]


def share_network_settings(root, someone):
    """Gives a root folder the means by which this machine reaches the registries, and this person's home."""
    named = [value for name, value in someone.variables.items() if name.endswith(("_CERT", "_CERT_FILE", "_BUNDLE"))]
    for file in map(
        Path, {"/etc/resolv.conf", "/etc/hosts", "/etc/pip.conf", "/etc/ssl/certs/ca-certificates.crt", *named}
    ):
        if file.is_file():
            (root / file.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, root / file.relative_to("/"))
    shutil.copytree(someone.home, root / "home/someone")
    return ["HOME=/home/someone", "TENSORUP_CACHE=/home/someone/cache", "UV_CACHE_DIR=/home/someone/cache/uv"]


@pytest.mark.long
def test_the_release_is_whole_and_can_be_made_again(tmp_path):
    checked = subprocess.check_output(["sha256sum", "--check", "SHA256SUMS"], cwd=DIST, text=True)
    assert checked.count(": OK") == 4
    for file in release.release(tmp_path):
        assert file.read_bytes() == (DIST / file.name).read_bytes()


@pytest.mark.long
@pytest.mark.parametrize("target", [release.LINUX, release.WINDOWS], ids=lambda target: target.system)
def test_each_package_has_the_licence_and_a_notice_for_all_that_is_linked(target):
    taken = linked.foreign_files(target.build)
    assert release_notices.without_notice(target.system, taken) == []
    libraries = release_notices.libraries(target.system)
    assert [library.name for library in libraries if not any(re.search(library.files, f) for f in taken)] == []

    archive, wheel = released(target.suffix), released(f"{target.platforms[-1]}.whl")
    for package in (archive, wheel):
        files = {Path(name).name: data for name, data in files_in(package).items()}
        assert files[target.program.name] == target.program.read_bytes()
        assert files["LICENSE"] == (ROOT / "LICENSE").read_bytes()
        for text in (text for library in libraries for text in library.texts):
            assert (target.licences / text).read_text(errors="replace").strip() in files[wheels.NOTICES].decode()

    files = {name.partition("/")[2]: data for name, data in files_in(archive).items()}
    for shell, name in [("bash", "tensorup.bash"), ("zsh", "_tensorup"), ("powershell", "tensorup.ps1")]:
        assert files[f"completions/{name}"] == subprocess.check_output([release.LINUX.program, "completions", shell])


@pytest.mark.long
def test_the_archive_does_the_job_on_glibc_2_17_with_no_python(person):
    root = person.work
    for folder in ("lib64", "proc", "dev", "tmp", "bin", "opt"):
        (root / folder).mkdir()
    for name in {*GLIBC, "libutil.so.1", "libresolv.so.2", "libnss_dns.so.2", "libnss_files.so.2"}:
        shutil.copy(SYSROOT / "lib64" / name, root / "lib64")
    unpacked_program(root / "opt")
    variables = dict(setting.split("=") for setting in share_network_settings(root, person))
    inside = [*entering(root), "/opt/tensorup"]
    machine = json.loads(run(person, *inside, "probe", "--json", **variables))
    assert (machine["os"]["glibc"], machine["pythons"]) == ("2.17", [])

    # The installers and TensorFlow need a little more than tensorup does.
    for name in ("libgcc_s.so.1", "libstdc++.so.6"):
        shutil.copy(COMPILER / "lib" / name, root / "lib64")
    shutil.copy(system_tool("busybox", "busybox-static"), root / "bin/sh")
    # tensorup would download these two from their makers' releases, which are in no registry.
    for program in (Path(uv.find_uv_bin()), person.programs / "micromamba"):
        shutil.copy(program, root / "bin")
        run(person, *entering(root), f"/bin/{program.name}", "--version")
    assert_verified(run(person, *inside, *MAIN_JOB, **variables))


@pytest.mark.long
def test_the_archive_does_the_job_on_a_core_2(person):
    """QEMU runs tensorup alone, and its children run on the real CPU."""
    core_2 = [system_tool("qemu-x86_64", "qemu-user"), "-cpu", "core2duo", unpacked_program(person.home)]
    assert "avx" not in json.loads(run(person, *core_2, "probe", "--json"))["cpu"]["features"]
    assert_verified(run(person, *core_2, *MAIN_JOB))


@pytest.mark.long
@pytest.mark.parametrize("python", ["2.7", "3.6"])
def test_the_linux_wheel_does_the_job_from_an_old_python(person, python):
    create = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    run(person, *create, "--prefix", person.work / "old", f"python={python}", "pip")
    run(person, "old/bin/python", "-m", "pip", "install", "--no-index", "--find-links", DIST, "tensorup")
    assert_verified(run(person, "old/bin/tensorup", *MAIN_JOB))


@pytest.mark.long
@pytest.mark.parametrize("package", ["zip", "wheel"])
def test_the_windows_packages_do_the_job(wine, index, package):
    work = wine.home / package
    work.mkdir()

    def run_there(*command):
        done = wine.run(*command, cwd=work, UV_PYTHON_INSTALL_MIRROR=index.address, TENSORUP_PROBE_SECONDS=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if package == "zip":
        run_there(wine.pythons["3.10"], "-m", "zipfile", "--extract", released(".zip"), ".")
    else:
        run_there(wine.pythons["3.10"], "-m", "pip", "install", "--prefix=.", "--no-index", "-f", DIST, "tensorup")
    [program] = work.glob("*/tensorup.exe")
    assert_verified(run_there(program, *MAIN_JOB))
    shutil.rmtree(work)


@pytest.mark.long
def test_a_git_url_does_the_job_on_a_bare_debian_without_root(person):
    root = person.work
    targets = ["apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"]
    mirror = re.findall(r"(?m)^bookworm (.*)", run(person, *targets))[0]
    contents = ["--variant=minbase", "--include=python3-venv,git,g++,ca-certificates"]
    subprocess.run([system_tool("debootstrap", "debootstrap"), *contents, "bookworm", root, mirror], check=True)
    variables = share_network_settings(root, person)
    run(person, "git", "clone", "--quiet", "--no-hardlinks", ROOT, root / "home/someone/source")
    run(person, "chown", "--recursive", "1000:1000", root / "home/someone")

    someone = [*entering(root, "--userspec=1000:1000"), "env", "--chdir=/home/someone", "PATH=/usr/bin", *variables]
    run(person, *someone, "python3", "-m", "venv", "tools")
    run(person, *someone, "tools/bin/pip", "install", "git+file:///home/someone/source")
    shutil.rmtree(root / "home/someone/source")
    assert list(root.glob("home/someone/tools/lib/tensorup/libre2.so.*")) and not list(root.glob("tmp/*"))
    assert_verified(run(person, *someone, "tools/bin/tensorup", *MAIN_JOB))
