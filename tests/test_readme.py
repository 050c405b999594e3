"""The README's examples, with a small stand-in for the corpus and a short budget."""

import doctest
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import requests

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text("utf-8")
COMMANDS = re.findall(r"(?m)^\$ nmt (.*)\n((?:(?!\$ |```).*\n)*)", README)


def test_the_python_example_gives_what_is_shown():
    (example,) = re.findall(r"(?s)```pycon\n(.*?)```", README)
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(example, {}, "README", None, 0))
    assert tried and not failed


def test_every_page_and_notebook_is_listed():
    linked = {ROOT / link for link in re.findall(r"\]\(([^)#:]+)[)#]", README)}
    assert all(path.exists() for path in linked)
    assert linked >= {*ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.ipynb")}


@pytest.mark.slow
def test_the_commands_run(nmt, pairs, tmp_path, monkeypatch):
    (tmp_path / "data/tatoeba").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "data/tatoeba/spa-eng.zip", "w") as archive:
        archive.writestr("spa.txt", "".join(f"{source}\t{target}\n" for source, target in pairs))
    monkeypatch.setenv("NMT_KERAS_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    assert {command.split()[0] for command, _ in COMMANDS} == {"translate", "train", "evaluate", "export", "serve"}
    for command, shown in COMMANDS:
        arguments = shlex.split(re.sub(r"--minutes \d+", "--epochs 1", command), comments=True)
        if arguments[0] == "serve":
            assert_it_serves(arguments)
        elif "--model" in arguments:  # its words and scores are another model's
            assert len(nmt(*arguments).stdout.splitlines()) == len(shown.splitlines()), command
        else:
            assert nmt(*arguments).stdout == shown, command


def assert_it_serves(arguments):
    command = [sys.executable, "-m", "nmt_keras", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            assert requests.get(re.search(r"http://\S+", server.stdout.readline())[0], timeout=60).ok
        finally:
            server.terminate()
