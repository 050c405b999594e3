import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nmt_keras.corpus import read
from nmt_keras.errors import NmtError


@pytest.mark.parametrize(
    "text",
    [
        '{"fr": "Va.", "en": "Go.", "tags": [1]}',
        '\ufeff\r\n{"id": 1, "translation": {"en": "Go.", "fr": "Va."}}\r\n\r\n',
        '{"eng_Latn": "Go.", "fra_Latn": "Va."}\n{"eng_Latn": "Run.", "fra_Latn": null}\n{}',
        '{"target": "Va.", "source": "Go."}',
        '{"english_text": "Go.", "french_text": "Va."}',
    ],
)
def test_layouts_of_the_same_pair(write, text):
    assert read(write("a.jsonl", text), "en", "fr") == [("Go.", "Va.")]


def test_any_keys_can_be_named_and_numbers_keep_their_spelling(write):
    assert read(write("a.jsonl", '{"answer": 1.50, "question": "Cost?"}'), "question", "answer") == [("Cost?", "1.50")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"en": "a", "fr": "b"}\n{"en": "a",', "line 2: this is not one JSON object"),
        ('[{"en": "a", "fr": "b"}]', "line 1: this is not one JSON object"),
        ('{"en": "a", "fr": ["b"]}', "line 1: fr is .* not text"),
        ('{"en": "a", "fr": "\\ud83d"}', "line 1: fr is .* not text"),
        ('{"en": "a", "de": "b"}', r"among en \(1 unit\), de"),
        ('{"en": "a", "fr-CA": "b"}\n{"en": "a", "fr-FR": "b"}', "several variants of fr"),
    ],
)
def test_refusals(write, text, message):
    with pytest.raises(NmtError, match=message):
        read(write("a.jsonl", text), "en", "fr")


sentences = st.text(st.sampled_from('"\\\n\r\x85\u2028') | st.characters(codec="utf-8"), max_size=8).map("a{}".format)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=4), st.booleans())
def test_any_text_is_read_back(write, pairs, escaped):
    text = "\n".join(json.dumps({"en": en, "fr": fr}, ensure_ascii=escaped) for en, fr in pairs)
    assert read(write("a.jsonl", text), "en", "fr") == read(pairs, "en", "fr")
