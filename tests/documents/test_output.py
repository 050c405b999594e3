import os

import pytest

from nmt_keras.documents import translate_file
from nmt_keras.errors import NmtError

CATALOG = 'msgid "open"\nmsgstr "ouvrir"\n'


@pytest.fixture
def input_path(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("hello\n")
    return path


def test_output_with_content_needs_force(input_path, shout):
    output_path = input_path.with_name("b.txt")
    output_path.write_text("keep")
    with pytest.raises(NmtError, match=r"b\.txt already exists.*force=True"):
        translate_file(shout, input_path, output_path, "fr")
    assert (output_path.read_text(), shout.seen) == ("keep", [])
    translate_file(shout, input_path, output_path, "fr", force=True)
    assert output_path.read_text() == "HELLO\n"


def test_output_may_be_an_empty_file_or_a_device(input_path, shout):
    output_path = input_path.with_name("b.txt")
    output_path.touch()
    translate_file(shout, input_path, output_path, "fr")
    translate_file(shout, input_path, os.devnull, "fr")
    assert (output_path.read_text(), shout.seen) == ("HELLO\n", ["hello"] * 2)


@pytest.mark.parametrize("create_link", [os.symlink, os.link])
def test_output_may_be_a_link_to_the_input(input_path, shout, create_link):
    link = input_path.with_name("link.txt")
    create_link(input_path, link)
    translate_file(shout, input_path, link, "fr")
    assert link.read_text() == "HELLO\n"


@pytest.mark.parametrize(
    ("output_name", "content", "force"), [("b.txt", "new", False), ("a.txt", "edited", False), ("b", CATALOG, True)]
)
def test_output_written_during_the_translation_is_kept(input_path, output_name, content, force):
    output_path = input_path.with_name(output_name)

    def write_output(texts):
        output_path.write_text(content)
        return texts

    with pytest.raises(NmtError, match="during the translation"):
        translate_file(write_output, input_path, output_path, "fr", force=force)
    assert output_path.read_text() == content
    assert set(input_path.parent.iterdir()) == {input_path, output_path}


def test_force_does_not_replace_a_catalog_with_text(input_path, shout):
    output_path = input_path.with_name("messages.fr")
    output_path.write_text(CATALOG)
    with pytest.raises(NmtError, match="catalog with translations"):
        translate_file(shout, input_path, output_path, "fr", force=True)
    assert output_path.read_text() == CATALOG
