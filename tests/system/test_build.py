"""build, with a stand-in for Bazel that records its calls and fails on request. The compiler and Python are real."""

import json
import re
import shutil
import signal

import pytest
from flaky_server import FlakyServer, pack, sha256, write_tree
from small_tensorflow import PATCH, PIP_PACKAGE, checkout_files
from support import AVX2, contents, errors, finish, library, script, stand_in_wheel, wait_for, wheel

OUT_OF_MEMORY = "gcc: fatal error: Killed signal terminated program cc1plus"
NO_ARCHIVE = "ERROR: Error downloading [https://example.org/a.tar.gz] to /a.tar.gz: All mirrors are down: []"
OLD_CPU = {"features": ["sse2", "pni", "ssse3", "sse4_1", "sse4_2"]}


def causes(report):
    return [finding["cause"] for finding in report["findings"]]


def jobs_of(builder):
    calls = builder.tools.calls("compile")
    return [int(word[7:]) for call in calls for word in call["argv"] if word.startswith("--jobs=")]


def test_it_goes_from_source_to_a_verified_wheel_and_leaves_the_checkout_as_it_was(builder):
    write_tree(builder.checkout, {".tf_configure.bazelrc": "build --mine\n", "tensorflow/edited.cc": "mine"})
    (builder.checkout / "bazel-bin").symlink_to("/my/own/output")
    write_tree(builder.work, {"fix.patch": PATCH})
    before = contents(builder.checkout)

    done = builder.run(*builder.command, "--patch", "fix.patch", "--", "--define", "a=$(b) c")
    assert done.returncode == 0, done.stdout + done.stderr
    assert contents(builder.checkout) == before
    assert "Verified: TensorFlow 2.20.0" in done.stdout and "GB of disk" in done.stdout
    (call,) = builder.tools.calls("compile")
    assert call["files"]["tensorflow/kernel.cc"] == "one\npatched\nthree\n"
    assert [word for word in ("--mine", "native") if word in call["files"][".tf_configure.bazelrc"]] == []
    assert {"--batch", "a=$(b) c", "--repo_env=HERMETIC_PYTHON_VERSION=3.11"} <= set(call["argv"])
    assert call["argv"][-1] == "//tensorflow/tools/pip_package:wheel" and "--config=opt" not in call["argv"]
    built, record = sorted((builder.work / "dist").iterdir())
    record = json.loads(record.read_text())
    assert (record["files"][0]["sha256"], record["verified"]) == (sha256(built.read_bytes()), True)


def test_nothing_is_changed_without_consent_or_by_a_look(builder):
    before = contents(builder.work)
    assert errors(builder.json("build", "--checkout", "tensorflow", "--cpu", answer="n\n", status=1)) == ["declined"]
    assert errors(builder.build("--check")) == []
    planned = builder.build("--dry-run")["steps"]
    assert contents(builder.work) == before and not builder.tools.began("compile")
    builder.build()
    ran = builder.tools.calls("compile")[0]["argv"]
    assert [word for word in ran if "_cache=" not in word and "bzlmod" not in word] == planned[-1]["argv"][1:]


def test_the_check_lists_every_problem_at_once(builder):
    builder.tools.tell(versions={"bazel": "6.5.0"}, faults={"start": ["FATAL: it does not start"]})
    compiler = script(builder.home / "gcc", '[ "$1" = --version ] && echo gcc 12.2.0 || exit 1')
    write_tree(builder.work, {"fix.patch": PATCH.replace(" one", " other")})
    report = builder.build(
        *("--check", "--bazel", "bazel", "--compiler", compiler, "--patch", "fix.patch", "--work", "a b"),
        *("--remote-cache", "http://127.0.0.1:1", "--", "--config=nothing", "--copt=-march=native"),
        status=1,
    )
    assert sorted(errors(report)) == [
        *("bazel-version", "build-tool-missing", "compiler-flag", "compiler-missing", "patch-conflict"),
        *("path-characters", "remote-server", "unsupported-option"),
    ]
    assert not builder.tools.began("analyse")


@pytest.mark.parametrize(
    ("version", "files", "bazel"),
    [
        ("1.12.0", {"WORKSPACE": 'check_bazel_version_at_least("0.15.0")'}, "0.15.0"),
        ("1.12.0", {"configure.py": "check_bazel_version('0.19.0', '0.20.0')"}, "0.20.0"),
        ("2.0.0", {"configure.py": "  check_bazel_version('0.19.0', '0.23.0')"}, "0.20.0"),
        ("2.7.0", {"configure.py": "_TF_MIN_BAZEL_VERSION = '3.7.2'\n_TF_MAX_BAZEL_VERSION = '4.99.0'"}, "3.7.2"),
        ("2.22.0", {".bazelversion": "8.1.0\r\n# a comment 9.9\r\n"}, "8.1.0"),
    ],
)
def test_the_checkout_has_the_last_word_on_bazel(builder, version, files, bazel):
    shutil.rmtree(builder.checkout)
    write_tree(builder.checkout, checkout_files(version) | files)
    builder.tools.tell(versions={"bazel": "0.20.0"})
    report = builder.build("--dry-run")
    assert (report["tensorflow"], report["bazel"]) == (version, bazel)
    imports_old_rc = f"--bazelrc={builder.checkout}/tools/bazel.rc" in report["steps"][-2]["argv"]
    assert imports_old_rc == ((version, bazel) == ("1.12.0", "0.20.0"))


def test_it_fetches_the_source_and_bazel_and_makes_an_environment_for_the_build(builder, index):
    files = checkout_files("2.10.1") | {".bazelversion": "5.1.1"}
    builder.tools.tell(versions={"bazel": "5.1.1"}, faults={"compile": ["stop here"]})
    program = (builder.programs / "bazel").read_bytes()
    (builder.programs / "bazel").unlink()
    for name in ("wheel", "six", "packaging", "requests", "opt_einsum"):
        index.add(*wheel(name, "1.0", {}))
    for version in ("1.26", "2.0"):
        index.add(*wheel("numpy", version, {}))
    index.add(*wheel("keras_preprocessing", "1.1.2", {}, "Requires-Dist: keras\n"))
    with FlakyServer() as server:
        archive = pack(files)
        server.add("v2.10.1.tar.gz", archive)
        server.add("5.1.1/bazel-5.1.1-linux-x86_64", program)
        server.add("5.1.1/bazel-5.1.1-linux-x86_64.sha256", sha256(program).encode())
        command = [
            "build",
            "--tf",
            "2.10",
            "--cpu",
            "--yes",
            "--python",
            "3.11",
            "--mirror",
            f"https://={index.address}/",
        ]
        command += ["--mirror", f"https://github.com/tensorflow/tensorflow/archive/={server.address}/"]
        report = builder.json(*command, "--sha256", sha256(archive), status=1, BAZELISK_BASE_URL=server.address)
    assert "stop here" in json.dumps(report["findings"][0]), report
    python = builder.tools.calls("compile")[0]["env"]["PATH"].split(":")[0]
    installed = {path.name for path in builder.home.glob("**/build/python-*/lib/*/site-packages/*-info")}
    assert {"numpy-1.26.dist-info", "keras_preprocessing-1.1.2.dist-info"} <= installed and "/python-" in python

    builder.json("cache", "--clear", "--yes")
    assert [path.name for path in builder.home.glob(".cache/tensorup/build/*")] == ["v2.10.1"]


def test_an_environment_that_the_user_names_is_checked_and_not_changed(builder):
    write_tree(builder.checkout, {f"{PIP_PACKAGE}/build_pip_package.py": "patchelf"})
    finding = builder.build("--check", "--build-env", builder.programs.parent, status=1)["findings"][0]
    assert finding["cause"] == "python-config" and finding["fix"][0].endswith("-m pip install --no-deps patchelf")


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("-", "build-tool-missing"),
        ("PYTHON_BIN_PATH=/another/python", "python-config"),
        ("TF_NEED_CUDA=1", "cuda-config"),
        ("CC_OPT_FLAGS=-march=native", "compiler-flag"),
    ],
)
def test_what_configure_wrote_is_read_back(builder, written, cause):
    before = contents(builder.checkout)
    assert errors(builder.build(status=1, STAND_IN_RC=written)) == [cause]
    assert contents(builder.checkout) == before and not builder.tools.began("analyse")


def test_a_stray_objdump_and_the_shells_flags_are_kept_from_the_build(builder):
    stray = script(builder.home / "other/objdump", "echo some other tool").parent
    report = builder.build(PATH=f"{stray}:{builder.programs}", CXXFLAGS="-march=native")
    environment = builder.tools.calls("compile")[0]["env"]
    assert "path-conflict" in causes(report) and str(stray) not in environment["PATH"] and "CXXFLAGS" not in environment


def test_it_builds_for_an_older_cpu_and_holds_the_wheel_to_it(builder):
    machine = builder.machine(cpu=OLD_CPU)
    first = builder.build("--machine", machine)
    assert [word for word in builder.tools.calls("compile")[0]["argv"] if "copt" in word] == ["--copt=-msse4.2"]
    assert errors(builder.build("--machine", machine, "--", "--copt", "-march=native", status=1)) == ["compiler-flag"]
    assert errors(builder.build("--check", "--machine", machine, "--", "--copt=-mfma", status=1)) == ["cpu-isa"]
    assert first["work"] != builder.build("--dry-run", "--machine", builder.machine(cpu={"features": AVX2}))["work"]

    code = "".join(f"float f{n}(float a, float b) {{ return a * b + {n}; }}" for n in range(200))
    module = library(builder.home / "_pywrap_tensorflow_internal.so", "-mavx", "-O1", source=code)
    name, data = stand_in_wheel("tensorflow", "2.20.0", **{f"tensorflow/python/{module.name}": module.read_bytes()})
    (builder.tools.folder / name).write_bytes(data)
    assert errors(builder.build("--machine", builder.machine(cpu=OLD_CPU), status=1)) == ["cpu-isa"]


def test_a_wheel_without_the_gpu_code_that_was_asked_for_is_an_error(builder):
    write_tree(builder.checkout, {".bazelrc": "build:cuda --repo_env=HERMETIC_CUDA_VERSION=12.5.1\n"})
    builder.command.remove("--cpu")
    report = builder.build("--machine", builder.gpu_machine("8.6"), status=1)
    assert errors(report) == ["gpu-arch"]
    assert "--repo_env=HERMETIC_CUDA_COMPUTE_CAPABILITIES=8.6" in builder.tools.calls("compile")[0]["argv"]


def test_of_two_toolkits_the_planned_one_is_checked_tried_and_configured(builder):
    shutil.rmtree(builder.checkout)
    write_tree(builder.checkout, checkout_files("2.17.0") | {".bazelversion": "7.4.1"})
    builder.command.remove("--cpu")
    for name, version in (("CUDA_HOME", "11.8.0"), ("CUDA_PATH", "12.3.0")):
        files = {
            "version.txt": f"CUDA Version {version}",
            "include/cudnn.h": "#define CUDNN_MAJOR 8\n#define CUDNN_MINOR 9\n",
        }
        builder.variables[name] = str(toolkit := write_tree(builder.home / version, files))
        builder.tools.program(toolkit / "bin/nvcc")
    builder.tools.tell(
        faults={"nvcc": ["#error -- unsupported GNU version! gcc versions later than 11 are not supported!"]}
    )
    machine = builder.machine(driver="470.82", gpus=[{"name": "card", "compute_capability": "8.6"}])
    report = builder.json(*builder.command, "--cuda", "12.3", "--machine", machine, status=1)
    assert sorted(errors(report)) == ["compiler-version", "cuda-config", "driver-too-old"] and "cupti.h" in str(report)

    write_tree(toolkit, {"extras/CUPTI/include/cupti.h": ""})
    builder.tools.tell(watch=[".tf_configure.bazelrc"], faults={"analyse": ["far enough"]})
    builder.build("--cuda", "12.3", "--machine", builder.gpu_machine("8.6"), status=1)
    assert f'CUDA_TOOLKIT_PATH="{toolkit}"' in builder.tools.calls("analyse")[0]["files"][".tf_configure.bazelrc"]


def test_a_wheel_that_computes_wrongly_is_an_error(builder):
    report = builder.json(*builder.command, status=1, STAND_IN_FAULT="wrong")
    assert (errors(report), report["verified"]) == (["wrong-result"], False)


def test_out_of_memory_halves_the_jobs_until_there_is_one(builder):
    builder.tools.tell(faults={"compile": [OUT_OF_MEMORY, "die"]})
    assert errors(builder.build("--", "-j", "8")) == [] and jobs_of(builder) == [8, 4, 2]
    builder.tools.tell(faults={"compile": [OUT_OF_MEMORY] * 9})
    assert errors(builder.build("--jobs", 2, status=1)) == ["out-of-memory"] and jobs_of(builder)[3:] == [2, 1]


@pytest.mark.parametrize(("memory", "jobs"), [(2000, 1), (8192, 3), (16384, 7), (262144, 16)])
def test_jobs_follow_from_memory(builder, memory, jobs):
    tools = [{"name": "gcc", "version": "12.2"}]
    machine = builder.machine(cpu={"features": AVX2, "threads": 16}, memory_mb=memory, disk_free_mb=900, tools=tools)
    report = builder.build("--check", "--machine", machine, status=1)
    assert (report["jobs"], errors(report), "out-of-memory" in causes(report)) == (jobs, ["disk-full"], jobs == 1)


def test_all_is_fetched_before_the_compile_and_again_after_a_network_error(builder):
    with FlakyServer() as server:
        rule = server.archive("eigen", pack({"BUILD": ""}), "drop", 503)
        write_tree(
            builder.checkout,
            {"WORKSPACE": f'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")\n{rule}'},
        )
        builder.tools.tell(faults={"analyse": ["ERROR: download is disabled."] * 2, "compile": [NO_ARCHIVE]})
        offline = builder.build("--offline", status=1)
        assert set(errors(offline)) == {"download-failed"} and not builder.tools.began("compile")
        assert errors(builder.build()) == []
    assert len(list(builder.home.glob("**/content_addressable/sha256/*/file"))) == 1
    assert [len(builder.tools.calls(stage)) for stage in ("analyse", "compile")] == [4, 2]


def test_any_other_failure_stops_with_its_cause_and_the_whole_log(builder):
    builder.tools.tell(faults={"compile": ["line one\n" + "noise\n" * 5000 + "cp: No space left on device"]})
    report = builder.build(status=1)
    assert (errors(report), len(builder.tools.calls("compile"))) == (["disk-full"], 1)
    assert "line one\nnoise" in (builder.home / report["log"]).read_text()


def test_a_target_that_is_not_there_is_named(builder):
    builder.tools.tell(faults={"analyse": ["ERROR: Skipping '//a:b': no such target '//a:b': not declared"]})
    assert builder.build("--target", "//a:b", status=2)["findings"][0]["summary"] == "this checkout has no target //a:b"


def test_clean_clears_its_own_work_folder_and_no_other(builder):
    mine, other = (
        builder.home / builder.build("--machine", builder.machine(cpu=cpu))["work"]
        for cpu in (OLD_CPU, {"features": AVX2})
    )
    for folder in (mine, other):
        write_tree(folder, {"o/locked/file": ""}).joinpath("o/locked").chmod(0o555)
    builder.build("--machine", builder.machine(cpu=OLD_CPU), "--clean")
    assert [(folder / "o/locked").exists() for folder in (mine, other)] == [False, True]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_after_ctrl_c_or_a_crash_the_same_command_goes_on(builder, stop):
    write_tree(builder.checkout, {".tf_configure.bazelrc": "build --mine\n"})
    write_tree(builder.work, {"fix.patch": PATCH})
    before = contents(builder.checkout)
    builder.tools.tell(faults={"compile": ["hang"]})
    process = builder.start(*builder.command, "--patch", "fix.patch")
    wait_for(lambda: builder.tools.began("compile"))
    process.send_signal(stop)
    assert ("run the same command again" in finish(process).stdout) == (stop == signal.SIGINT)
    assert (contents(builder.checkout) == before) == (stop == signal.SIGINT)
    assert errors(builder.build("--patch", "fix.patch")) == []
    assert contents(builder.checkout) == before and len(builder.tools.calls("analyse")) == 1


def test_an_edit_made_during_the_build_is_kept(builder):
    write_tree(builder.work, {"fix.patch": PATCH})
    builder.tools.tell(faults={"compile": ["hang"]})
    process = builder.start(*builder.command, "--no-verify", "--patch", "fix.patch")
    wait_for(lambda: builder.tools.began("compile"))
    write_tree(builder.checkout, {"tensorflow/kernel.cc": "my work"})
    write_tree(builder.tools.folder, {"go": ""})
    assert "kernel.cc.before-tensorup" in finish(process).stdout
    kept = [file.read_text() for file in sorted(builder.checkout.glob("tensorflow/kernel.cc*"))]
    assert kept == ["my work", "one\ntwo\nthree\n"]


def test_a_build_is_repeated_from_its_record_which_holds_no_secret(builder):
    (builder.work / "fix.patch").write_text(PATCH.replace("\n", "\r\n"), encoding="utf-16")
    flags = ["--define=a=b", "--remote_header=token=secret"]
    first = builder.build("--patch", "fix.patch", "--machine", builder.machine(cpu=OLD_CPU), "--", *flags)
    assert [key for key in ("record", "log") if "secret" in (builder.work / first[key]).read_text()] == []
    (builder.work / "fix.patch").unlink()
    again = builder.json("build", "--repeat", first["record"], "--out", "again", "--yes", "--no-verify")
    one, two = builder.tools.calls("compile")
    assert two["files"] == one["files"] and "patched" in two["files"]["tensorflow/kernel.cc"]
    assert two["argv"] == [word for word in one["argv"] if not re.search(r"private(_\d+|\.bazelrc)$", word)]
    assert again["files"][0]["sha256"] == first["files"][0]["sha256"]


def test_install_builds_when_the_plan_says_so(builder):
    report = builder.json("install", "--checkout", "tensorflow", "--cpu", "--yes")
    assert (report["route"], report["verified"], report["verification"]["tensorflow"]) == ("source", True, "2.20.0")
    assert report["build"]["wheel"].startswith(str(builder.home)) and builder.json("verify")["verified"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--tf", "2.19"], "the source is TensorFlow 2.20.0"),
        (["--target", "/tensorflow:x"], "MSYS2_ARG_CONV_EXCL"),
        (["--remote-executor", "http://a"], "grpc://"),
        (["--patch", "tensorflow/configure.py"], "not a unified diff"),
        (["--patch", "outside.patch"], "not among the checkout's files"),
        (["--repeat", "outside.patch"], "not the record of a build"),
        (["--bazel", "nowhere"], "no program nowhere"),
        (["--", "\u2013config=opt"], "dash"),
    ],
)
def test_bad_input_is_named(builder, arguments, words):
    write_tree(builder.work, {"outside.patch": PATCH.replace("b/tensorflow/", "b/../")})
    done = builder.run(*builder.command, *arguments, MSYSTEM="MSYS")
    assert done.returncode == 2 and words in done.stderr, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Setup Failed 0x80070666 - Another version of this product is already installed.", "harmless"),
        (
            "ERROR: Linking of rule '//a:b' failed: CreateProcessW(C:/msys64/usr/bin/bash.exe): Access is denied.",
            "permission",
        ),
    ],
)
def test_the_errors_of_a_build_by_hand_are_named(user, line, cause):
    assert causes(user.json("explain", answer=line, status=int(cause != "harmless"))) == [cause]
