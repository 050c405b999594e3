import os
import subprocess
import sys

NMT_CORPUS = [sys.executable, "-m", "nmt_keras", "corpus", "--from", "en", "--to", "fr"]


def run(*arguments, **environment):
    return subprocess.run([*NMT_CORPUS, *arguments], capture_output=True, env=os.environ | environment)


def test_pairs_go_to_stdout_as_utf8_and_the_account_to_stderr(write):
    arguments = [write("a.tsv", "été\tsummer\nrien\t\n"), "--pair", write("s", "Go."), write("t", "Va.")]
    result = run(*arguments, "--columns", "fr,en", PYTHONIOENCODING="ascii")
    assert (result.returncode, result.stdout) == (0, "summer\tété\nGo.\tVa.\n".encode())
    assert b"dropped 1 pair" in result.stderr and b"en: summer" in result.stderr


def test_no_corpus_is_one_plain_message():
    result = run()
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.startswith(b"Error: No corpus was given.") and result.stderr.count(b"\n") == 1


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*NMT_CORPUS, "synthetic"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"\t" in process.stdout.readline()
        process.stdout.close()
        assert len(process.stderr.readlines()) == 3  # the sample


def test_importing_the_package_loads_no_large_library():
    large = {"rich", "requests", "babel", "lxml", "openpyxl", "polib"}
    code = f"import sys, nmt_keras.corpus; print(*{large} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
