"""`explain` as a command. tests/unit/explain_logs_test.cpp runs the whole table of logs."""
import json
import os
import pty
import re
import shlex
import signal
import subprocess

import pytest

from support import binaries, doubles
from support.machine import SOURCE, write
from support.manual import codes_in_manual
from support.toolkits import register, register_cudnn

CASES = [json.loads(line) for line in (SOURCE / "tests/data/error_logs.jsonl").read_text("utf-8").splitlines()]
TABLES = [*SOURCE.glob("registry/errors/*.toml"), SOURCE / "registry/error_topics.toml"]
REGISTRY = "".join(file.read_text("utf-8") for file in TABLES)
CODES = set(re.findall(r'^code = "(.*)"', REGISTRY, re.M))
NOISE = """\
I dso_loader.cc:44] Successfully opened dynamic library libcudart.so.10.0
I dso_loader.cc:135] successfully opened CUDA library cublas64_80.dll locally
I cuda_dnn.cc:368] Loaded cuDNN version 8100
Your CPU supports instructions that this TensorFlow binary was not compiled to use: AVX2 FMA
Epoch 1/10 第一轮 loss: 0.25
"""
FORMS = {
    "utf-16 with a BOM": lambda text: text.encode("utf-16"),
    "utf-16 little": lambda text: text.encode("utf-16-le"),
    "utf-16 big": lambda text: text.encode("utf-16-be"),
    "utf-16 appended to utf-8": lambda text: b"first\n" + text.encode("utf-16-le"),
    "utf-8 appended to utf-16": lambda text: "first\n".encode("utf-16") + text.encode(),
    "appended in turns": lambda text: "1\n".encode("utf-16") + b"odd\r\n" + text.encode("utf-16-le") + b"last",
    "gbk and crlf": lambda text: text.replace("\n", "\r\n").encode("gbk"),
    "capitals, doubled spaces": lambda text: text.upper().replace(" ", "  ").encode(),
    "colours": lambda text: text.replace(" ", "\x1b[0m \x1b[1;31m").encode(),
}


def missing(*names):
    return "".join(f"ImportError: {name}: cannot open shared object file\n" for name in names)


def explain(machine, log, **options):
    path = write(machine.work / "error.log", log)
    return machine.json("explain", path, **options)["findings"]


def codes(findings):
    return [finding["code"] for finding in findings]


def commands(machine, log):
    return explain(machine, log)[0]["commands"]


def with_pytorch(machine, release, cuda, name="venv"):
    """A stand-in environment. Returns its site-packages."""
    write(machine.home / name / "pyvenv.cfg", "version = 3.11.2\n")
    write(machine.home / name / "bin/python", executable=True)
    packages = machine.home / name / "lib/python3.11/site-packages"
    write(packages / "torch/version.py", f"cuda = {cuda!r}\n")
    write(packages / f"torch-{release}.dist-info/RECORD")
    write(packages / "pip/__init__.py")
    return packages


@pytest.mark.parametrize("case", CASES[::50], ids=lambda case: case["id"])
def test_a_log_gets_its_cause_first_however_it_was_saved(machine, case):
    findings = machine.json("explain", input=case["log"])["findings"]
    assert codes(findings)[: len(case["codes"])] == case["codes"]
    said = " ".join(f"{finding['cause']} {finding['fix']}" for finding in findings)
    assert case["says"] in said
    assert not re.search(r"[{}]|<<|>>|  ", said)
    for name, encode in FORMS.items():
        assert codes(explain(machine, encode(f"{NOISE}{case['log']}\n{NOISE}"))) == codes(findings), name


def test_each_garbled_translation_is_what_a_gbk_console_writes(machine):
    rows = re.findall(r'english = "(.*?)", text = "(.*?[一-鿿].*?)"', REGISTRY)
    assert len(rows) > 10
    for english, text in rows:
        row = f'[[error]]\ncode = "mine"\ncause = "c"\nfix = "f"\npatterns = ["said: {english}*end"]'
        write(machine.store / "registry.d/site.toml", row)
        for following in (" ", "。", "模块"):
            assert "mine" in codes(explain(machine, f"said: {text}{following}end".encode("gbk"))), text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_line_of_a_long_utf_16_log_is_quoted_as_it_was_written(machine, encoding):
    log = "1\r\n" + "上一轮 loss 不变\r\n" * 9000 + "Error: 马上不行" + ("" if encoding == "utf-16" else "\r\n")
    write(machine.work / "error.log", log.encode(encoding))
    assert "Error: 马上不行" in machine.run("explain", "error.log", status=1).stderr


def test_every_code_has_a_log_and_a_line_in_the_manual():
    assert {code for case in CASES for code in case["codes"]} == CODES
    assert codes_in_manual("explain") == CODES


def test_no_fix_passes_one_version_off_as_another():
    fixes = re.findall(r"^(?:fix|text) = .*", REGISTRY, re.M)
    assert fixes and not [fix for fix in fixes if re.search(r"renam|ln -s|symlink|symbolic|mklink", fix)]


@pytest.mark.parametrize("log", [NOISE, "", bytes(range(256)) * 300], ids=["noise", "empty", "binary"])
def test_it_says_when_it_recognises_nothing(machine, log):
    assert explain(machine, log, status=1) == []
    assert "nothing in this log was recognised" in machine.run("explain", "error.log", status=1).stderr


def test_the_libraries_of_one_toolkit_give_one_finding(machine):
    (finding,) = explain(machine, missing("libcurand.so.10", "libcudart.so.11.0", "libcusolver.so.10"))
    assert "needs CUDA 11.0:" in finding["cause"]
    assert len(explain(machine, missing("libcudart.so.9.0", "libcudart.so.12"))) == 2


def test_a_registered_toolkit_is_offered_before_a_download_if_it_has_the_library(machine):
    register(machine, "10.2.89")
    assert commands(machine, missing("libcudart.so.11.0")) == ["cudaenv install 11.8", "cudaenv use 11.8"]
    register(machine, "11.4.152")
    assert commands(machine, missing("libcudart.so.11.0")) == ["cudaenv use 11.4.3"]
    assert commands(machine, missing("libcublas.so.10"))[0] == "cudaenv install 10.2 --profile default"


def test_another_cudnn_major_cannot_stand_in(machine):
    register(machine, "8.0.61")
    register_cudnn(machine, "7.0.5", "8.0")
    (finding,) = explain(machine, "Could not find 'cudnn64_6.dll'")
    assert "7 cannot stand in" in finding["cause"] and finding["commands"][0] == "cudaenv cudnn install 6 --cuda 8.0"
    register_cudnn(machine, "6.0.21", "8.0")
    assert "cudaenv use 8.0.61 --cudnn 6.0.21" in explain(machine, "Could not find 'cudnn64_6.dll'")[0]["fix"]


def test_an_old_driver_gets_a_pytorch_under_its_ceiling_and_no_toolkit(machine):
    register(machine, "11.8.89")
    (finding,) = explain(machine, "torch: The NVIDIA driver on your system is too old (found version 11080).")
    assert finding["fault"] == "driver" and "+cu118" in finding["commands"][0] and "cudaenv" not in finding["fix"]


def test_no_toolkit_is_offered_that_the_driver_cannot_run(machine):
    doubles.driver(machine, ceiling="12.4")
    (finding,) = explain(machine, missing("libcudart.so.13"))
    assert finding["commands"] == [] and "update the driver" in finding["fix"]
    assert commands(machine, missing("libcudart.so.12"))[0] == "cudaenv install 12.4"


def test_the_machine_fills_in_the_gpu_and_the_release_that_the_log_leaves_out(machine):
    doubles.driver(machine, gpus="120", ceiling="12.8", version="570.86.10")
    packages = with_pytorch(machine, "2.5.1", "12.4")
    write(packages / "torchvision-0.20.1.dist-info/RECORD")
    machine.env["VIRTUAL_ENV"] = machine.home / "venv"
    (finding,) = explain(machine, "RuntimeError: CUDA error: no kernel image is available for execution on the device")
    (command,) = finding["commands"]
    assert re.match(r'python -m pip install "torch==2.7.1\+cu128" "torchvision==0.22.1\+cu128"', command)
    assert machine.env["CUDAENV_TORCH_INDEX"].split("://")[0] in command and "This machine's GPU" in finding["cause"]


def test_the_log_of_another_machine_takes_nothing_from_this_one(machine):
    doubles.driver(machine, gpus="120", ceiling="12.8", version="570.86.10")
    log = 'File "/elsewhere/lib/python3.11/site-packages/torch/a.py"\nCUDA error: no kernel image is available'
    (finding,) = explain(machine, log)
    assert "12.0" not in finding["cause"] and not finding["certain"]


def test_a_command_names_the_python_of_the_log_and_not_the_active_one(machine):
    with_pytorch(machine, "2.5.1", "12.4")
    machine.env["VIRTUAL_ENV"] = machine.home / "venv"
    other = machine.folder.parent / "O'Brien张三"
    packages = with_pytorch(machine, "2.4.0", None, other)
    launcher = f"{with_pytorch(machine, '2.5.1', '12.4', machine.folder.parent / 'good')}/a.py:1: FutureWarning: x\n"
    log = f'{launcher}File "{packages}/torch/a.py"\nAssertionError: Torch not compiled with CUDA enabled'
    answer = machine.json("explain", input=log)
    words = shlex.split(answer["findings"][0]["commands"][0])
    assert words[:4] == [f"{other}/bin/python", "-m", "pip", "install"] and words[4].startswith("torch==2.4.0+cu")
    known = {name: value for name, value in answer["setup"].items() if value}
    assert known == {"system": "linux", "framework": "PyTorch 2.4.0", "package": "torch", "python": "3.11"}


@pytest.mark.parametrize("folder", ["/a/$(touch${IFS}x)", "/a/b;touch${IFS}x", "/a/b|c", r"C:\a & calc", r"C:\%X%"])
def test_a_log_puts_no_command_of_its_own_into_the_answer(machine, folder):
    below = r"\lib\site-packages\tensorflow" if "C:" in folder else "/lib/python3.7/site-packages/tensorflow"
    library = "cudart64_90.dll" if "C:" in folder else "libcudart.so.9.0"
    (command,) = commands(machine, f'File "{folder}{below}"\n{library} not found')
    assert command == "cudaenv sync"


@pytest.mark.parametrize(
    "log",
    [
        "ERROR: No matching distribution found for xformers",
        "Successfully uninstalled torch-2.1.0+cpu\nRuntimeError: torch.cuda.is_available() is False",
        "RuntimeError: cuFFT error: CUFFT_INTERNAL_ERROR",
    ],
)
def test_a_pytorch_that_suits_the_machine_is_not_replaced(machine, log):
    doubles.driver(machine)
    with_pytorch(machine, "2.5.1", "12.4")
    machine.env["VIRTUAL_ENV"] = machine.home / "venv"
    assert commands(machine, log) == []


def test_a_pytorch_for_another_makers_gpu_is_not_replaced(machine):
    with_pytorch(machine, "2.5.1+rocm6.2", None)
    machine.env["VIRTUAL_ENV"] = machine.home / "venv"
    assert codes(explain(machine, "RuntimeError: torch.cuda.is_available() is False")) == ["not-cuda"]


def test_the_secrets_among_a_programs_options_are_not_quoted(machine):
    log = "error: unrecognized arguments: --hf_token hunter2 --password=hunter2 API_KEY=hunter2 Bearer hunter2 --fast"
    said = machine.run("explain", input=log).stdout
    assert "hunter2" not in said and "--fast" in said


def test_a_package_that_is_only_named_like_a_module_is_never_installed(machine):
    assert commands(machine, "ModuleNotFoundError: No module named 'my_helpers'") == []
    assert commands(machine, "/x/lib/python3.9/site-packages/my_ops/_C.so: undefined symbol: _ZN3c104cudaE") == []


def test_the_visual_cpp_runtime_gets_one_finding(machine):
    assert codes(explain(machine, "ImportError: Could not find 'msvcp140.dll'. TensorFlow requires")) == [
        "missing-msvcp140"
    ]


def test_tensorflows_cuda_comes_with_the_cudnn_that_it_will_ask_for_next(machine):
    (finding,) = explain(machine, "Could not find 'cudart64_80.dll'. TensorFlow requires that this DLL be installed")
    assert finding["commands"] == ["cudaenv sync"] and "cuDNN 6" in finding["cause"]


def test_a_named_cause_silences_the_guesses(machine):
    log = "DLL load failed: The specified module could not be found\nCould not find 'cudart64_90.dll'"
    assert codes(explain(machine, log)) == ["missing-cuda-library"]


def test_one_error_is_found_in_a_huge_line(machine):
    filler = "could not load " * 20_000
    assert codes(explain(machine, filler + missing("libcudnn.so.7").strip() + filler)) == ["missing-cudnn"]


@pytest.mark.parametrize("name", ["registry.toml", "registry.d/mine.toml"])
def test_a_damaged_store_does_not_stop_it(machine, name):
    write(machine.store / name, "[[[")
    result = machine.run("explain", input=missing("libcudart.so.9.0"))
    assert "CUDA 9.0" in result.stdout and name in result.stderr


def test_a_user_can_add_a_row(machine):
    row = 'code = "quota"\npatterns = ["quota of {hours} hours"]\ncause = "{hours} hours are spent."\nfix = "wait"'
    write(machine.store / "registry.d/site.toml", f"[[error]]\n{row}")
    assert explain(machine, "GPU Quota of 40 hours exceeded")[0]["cause"] == "40 hours are spent."


RANKED_ROWS = """
[[error_clue]]
shows = "cluster"
patterns = ["slurmstepd"]

[[error]]
code = "site-module"
rank = 95
like = "missing-library"
reason = "toolkit-libraries"
if_log_shows = ["cluster"]
cause = "{libraries} is in a module."
fix = "module load cuda/{install}<<{?windows}, or ask>>, or {get_cuda}"

[[error]]
code = "site-queue"
rank = 40
severity = "warning"
facts = ["status:memory"]
settled_by = ["site-*"]
cause = "The short queue has small GPUs."

[[error]]
code = "site-help"
rank = 5
severity = "note"
follows = true
patterns = ["slurmstepd"]
cause = "Write to the help desk."
"""


def test_rows_with_ranks_as_users_have_stored_them_still_work(machine):
    write(machine.store / "registry.d/site.toml", RANKED_ROWS)
    log = "slurmstepd\ncudaErrorMemoryAllocation\n" + missing("libcudart.so.9.0")
    result = machine.run("explain", "--json", input=log)
    findings = json.loads(result.stdout)["findings"]
    assert codes(findings) == ["site-module", "missing-cuda-library", "site-help"] and result.stderr == ""
    assert findings[0]["fix"] == "module load cuda/9.0, or `cudaenv install 9.0`, then `cudaenv use 9.0`"
    assert codes(explain(machine, "cudaErrorMemoryAllocation")) == ["out-of-memory", "site-queue"]
    assert explain(machine, "slurmstepd", status=1) == []
    write(machine.store / "registry.d/site.toml", RANKED_ROWS + 'confirmed_by = ["no-driver"]')
    assert "From this machine" in str(explain(machine, "slurmstepd\ncudaErrorMemoryAllocation"))
    assert "means nothing" not in machine.run("doctor", status=None).stdout


def test_a_users_row_can_have_a_stage_and_a_command(machine):
    row = 'code = "q"\nstage = "named"\npatterns = ["quota of {hours}"]\ncause = "c"\ncommands = ["ask {hours}"]'
    write(machine.store / "registry.d/site.toml", f"[[error]]\n{row}")
    assert commands(machine, "quota of 40 hours\nCUDA error: invalid argument") == ["ask 40"]


def test_a_fix_is_split_where_its_row_has_a_new_line_and_nowhere_else(machine):
    row = 'code = "quota"\npatterns = ["quota exceeded"]\ncause = "c"\nfix = """\nask Dr. Li.\nOr wait"""'
    write(machine.store / "registry.d/site.toml", f"[[error]]\n{row}")
    lines = machine.run("explain", input="quota exceeded").stdout.splitlines()
    assert lines[1:] == ["  fix: ask Dr. Li.", "       Or wait"]
    assert explain(machine, "quota exceeded")[0]["fix"] == "ask Dr. Li. Or wait"


@pytest.mark.parametrize("rest", ['patterns = ["*x"]', 'patterns = ["cannot open"]\nreason = "guess"'])
def test_a_faulty_row_is_named_and_the_rest_still_work(machine, rest):
    write(machine.store / "registry.d/site.toml", f'[[error]]\ncode = "mine"\ncause = "c"\n{rest}')
    result = machine.run("explain", input=missing("libcudart.so.9.0"))
    assert "CUDA 9.0" in result.stdout and "site.toml" in result.stderr


def test_a_missing_file_is_named(machine):
    assert "absent.log" in machine.run("explain", "absent.log", status=1).stderr


def test_a_terminal_is_told_how_to_end_the_paste(machine):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"CUDA out of memory\n\x04")
    command = [machine.program, "explain"]
    result = subprocess.run(command, stdin=terminal, env=machine.env, capture_output=True, text=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert "Ctrl-D" in result.stderr and "[out-of-memory]" in result.stdout


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_is_not_the_end_of_the_log(machine, interrupt):
    with subprocess.Popen(
        [machine.program, "explain"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=machine.environment()
    ) as process:
        process.stdin.write(b"x\n" * 100_000)  # more than a pipe holds, so it is reading by now
        process.stdin.flush()
        process.send_signal(interrupt)
        assert b"recognised" not in process.communicate(timeout=60)[1] and process.returncode == 130


def test_it_reads_a_pipe_that_is_given_as_a_file(machine):
    assert "[out-of-memory]" in machine.script("bash", "cudaenv explain <(echo CUDA out of memory)").stdout


def test_other_missing_libraries_do_not_crowd_out_nvidias(machine):
    log = missing(*(f"libother{number}.so.1" for number in range(300)), "libcublas.so.9.0")
    assert codes(explain(machine, log)) == ["missing-cuda-library"]


def test_another_suppliers_fault_does_not_outrank_cudas(machine):
    log = "libGL.so.1: cannot open shared object file\nNo module named 'tqdm'\nCUDNN_STATUS_INTERNAL_ERROR"
    assert codes(explain(machine, log))[0] == "out-of-memory"


def test_advice_for_the_other_system_is_left_out(machine):
    failure = "CalledProcessError: Command '['{}', 'main.c', '-lcuda']' returned non-zero exit status 1."
    assert "lib64/stubs" in explain(machine, failure.format("/usr/bin/gcc"))[0]["fix"]
    assert "lib64/stubs" not in explain(machine, failure.format(r"C:\Program Files\cl.exe"))[0]["fix"]


def test_each_command_has_a_line_of_its_own(machine):
    lines = machine.run("explain", input="libcudart.so.10.0: cannot open shared object file").stdout.splitlines()
    assert lines[1:3] == ["  fix: cudaenv install 10.0", "       cudaenv use 10.0"]


def test_a_guess_by_topic_says_that_it_is_one(machine):
    (guess,) = explain(machine, "step 1\nworker: NCCL WARN something new went amiss\nbye")
    assert (guess["code"], guess["severity"]) == ("nccl-link", "warning")
    assert "A guess" in guess["cause"] and "something new went amiss" in guess["cause"]


def test_the_line_that_looks_like_the_error_is_shown(machine):
    said = machine.run("explain", input="Traceback\n  x = y\nKeyError: weights\nbye\n", status=1).stderr
    assert "KeyError: weights" in said and "cudaenv doctor" in said


def test_the_machine_tells_two_causes_apart_and_says_so(healthy):
    log = "RuntimeError: CUDA error: invalid device function"
    assert codes(explain(healthy, log)) == ["toolkit-mismatch", "no-kernel-for-gpu"]
    healthy.env["VIRTUAL_ENV"] = healthy.home / "venv"
    write(healthy.home / "venv/lib/python3.11/site-packages/torch/version.py", "cuda = '12.4'\n")
    binaries.with_gpu_code(healthy.home / "venv/lib/python3.11/site-packages/torch/_C.so", [90])
    first, second = explain(healthy, log)
    assert (first["code"], second["code"]) == ("no-kernel-for-gpu", "toolkit-mismatch")
    assert "From this machine" in first["cause"] and "machine code for 9.0" in first["cause"]
