"""Settings of the systems that came before neural networks. docs/statistical.md describes each one."""

from typing import Annotated

from msgspec import Meta

from nmt_keras.sections import Count, Section

CountOrZero = Annotated[int, Meta(ge=0)]


class DictionarySettings(Section, frozen=True, tag_field="kind", tag="dictionary"):
    table: str = ""  # the user's own word table; with one, nothing is learned
    model1_iterations: Count = 5
    hmm_iterations: CountOrZero = 4


class StatisticalSettings(Section, frozen=True, tag_field="kind", tag="statistical"):
    model1_iterations: Count = 5
    hmm_iterations: CountOrZero = 4
    phrase_length: Annotated[int, Meta(ge=1, le=20)] = 5
    phrase_translations: Count = 20
    ngram_order: Annotated[int, Meta(ge=1, le=10)] = 5
    monolingual: str = ""  # more target-language text for the language model
    stack_size: Count = 30
    expansions: Count = 200
    distortion_limit: CountOrZero = 5
    tuning_rounds: CountOrZero = 5
    tuning_sentences: Count = 1000
