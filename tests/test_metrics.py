import pytest

from nmt_keras import Scorer


def test_chinese_is_scored_with_its_own_tokenisation():
    assert 0 < Scorer("zh-CN").score(["今天下雨了"], ["今天下雪了"]).bleu < 100
    assert Scorer("fr").score(["今天下雨了"], ["今天下雪了"]).bleu == 0


@pytest.mark.parametrize(
    ("labels", "tokenize"),
    [("zh zho cmn Chinese zh_TW yue", "zh"), ("ja jpn Japanese tha khm lao mya", "char"), ("fr answer", "13a")],
)
def test_every_spelling_of_a_language_is_scored_alike(labels, tokenize):
    assert {Scorer(label).tokenize for label in labels.split()} == {tokenize}
