"""text/driver.py in TensorFlow ops. It follows the same rules, for all the pieces of a batch at once."""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text

from nmt_keras.engines.base import IMPOSSIBLE_BELOW
from nmt_keras.exporters import graph_strings as strings
from nmt_keras.exporters.graph_lists import distinct, nth_usable
from nmt_keras.exporters.graph_sentences import SentenceTranslator
from nmt_keras.text import marks, status
from nmt_keras.text.habits import FIRST_LETTER, WORD, Habits
from nmt_keras.text.rules import CLEAN_OUTPUT, MAX_TEXT_BYTES, TextRules, fragment_limit
from nmt_keras.text.sentence_patterns import FULL_STOP, HALVINGS, SHORT

SLOTS = len(marks.PLACEHOLDERS)


class Lists(NamedTuple):
    translations: tf.Tensor  # (texts, n_best)
    scores: tf.Tensor  # (texts, n_best)
    distinct: tf.Tensor  # (texts,): how many places are filled
    status: tf.Tensor  # (texts,), of the best translation


class _Pieces(NamedTuple):
    """A row for each, in reading order."""

    text: tf.Tensor  # marked
    owner: tf.Tensor  # which text of the batch
    fragment: tf.Tensor
    waiting: tf.Tensor
    translated: tf.Tensor
    stopped: tf.Tensor
    outputs: tf.Tensor  # (pieces, n_best)
    scores: tf.Tensor  # (pieces, n_best)


class GraphDriver:
    def __init__(self, sentences: SentenceTranslator, habits: Habits, rules: TextRules, max_tokens: int) -> None:
        self.sentences, self.rules, self.max_tokens = sentences, rules, max_tokens
        self.habits = habits if rules.follow_habits else Habits()
        forms = self.habits.usual_forms or {"": ""}
        self.usual_forms = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(list(forms), list(forms.values())), default_value=""
        )

    def translate(self, text: tf.Tensor, n_best: tf.Tensor) -> Lists:
        # A bad row gets a status and raises nothing, since a server may have batched it with other callers'.
        too_long = tf.strings.length(text) > MAX_TEXT_BYTES
        text = tf.where(too_long, "", text)
        valid = tf.equal(tf.strings.unicode_transcode(text, "UTF-8", "UTF-8"), text)
        text = tf.where(valid, text, "")

        marked, spans = strings.replaced(self.rules.any_span, lambda found: self._kinds(found.values), text)
        count, no = tf.size(text), tf.zeros_like(text, tf.bool)
        blank = tf.fill((count, n_best), ""), tf.zeros((count, n_best))
        wholes = _Pieces(marked, tf.range(count), no, no, no, no, *blank)
        sentences = self._cut(wholes, ~no, strings.rewritten(self.rules.sentence_cuts, marked))
        start = sentences, tf.tile(spans.values[None], (n_best, 1))
        pieces, spans = tf.while_loop(
            lambda pieces, _: tf.reduce_any(pieces.waiting),
            self._round,
            start,
            shape_invariants=tf.nest.map_structure(lambda part: tf.TensorShape([None] * part.shape.rank), start),
        )

        def total(values: tf.Tensor) -> tf.Tensor:
            return tf.math.unsorted_segment_sum(tf.cast(values, tf.float32), pieces.owner, count)

        translated = total(pieces.translated)[:, None]
        translations = tf.where(translated > 0, self._joined(pieces, spans, count), text[:, None])
        ending = tf.where(total(pieces.stopped) > 0, status.STOPPED, status.OK)
        return Lists(
            *distinct(translations, total(pieces.scores) / tf.maximum(translated, 1)),
            status=tf.where(too_long, status.TOO_LONG, tf.where(valid, ending, status.NOT_UTF8)),
        )

    def _joined(self, pieces: _Pieces, spans: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
        """(texts, n_best): the nth translation of a text is made of the nth translation of each of its pieces."""
        n_best = tf.shape(spans)[0]
        parts = tf.transpose(tf.where(pieces.translated[:, None], pieces.outputs, pieces.text[:, None]))
        owners = tf.range(n_best)[:, None] * count + pieces.owner
        joined = tf.strings.unsorted_segment_join(_flat(parts), _flat(owners), n_best * count, separator=marks.CUT)
        joined = strings.rewritten([*self.rules.seams, (marks.CUT, "")], joined)
        joined, _ = strings.replaced(marks.ANY_SPAN, lambda _: _flat(spans), joined)
        return tf.transpose(tf.reshape(joined, (n_best, count)))

    def _kinds(self, spans: tf.Tensor) -> tf.Tensor:
        kinds = tf.fill(tf.shape(spans), marks.WORD)
        for kind, pattern in reversed(self.rules.spans):
            kinds = tf.where(tf.strings.regex_full_match(spans, pattern), kind, kinds)
        return kinds

    def _cut(self, pieces: _Pieces, chosen: tf.Tensor, with_cuts: tf.Tensor) -> _Pieces:
        """Divide the chosen pieces at their CUT marks. Their parts that have words are waiting."""
        parts = tf.strings.split(
            tf.where(chosen, strings.rewritten(self.rules.edge_cuts, with_cuts), pieces.text), marks.CUT
        )
        kept = tf.where(parts.values != "")
        text, parents = tf.gather_nd(parts.values, kept), tf.gather_nd(parts.value_rowids(), kept)
        inherited = _Pieces(*(tf.gather(column, parents) for column in pieces))
        return inherited._replace(text=text, waiting=tf.gather(chosen, parents) & strings.has(self.rules.words, text))

    def _round(self, pieces: _Pieces, spans: tf.Tensor) -> tuple[_Pieces, tf.Tensor]:
        """Translate the waiting pieces that fit. Cut the others, and those that lose a span.

        `spans` is (n_best, spans of the batch): each translation may have them in an order of its own.
        """
        kinds = tf.strings.regex_replace(pieces.text, f"[^{marks.SPANS}]+", "")
        counts = strings.length(kinds)
        rows = tf.where(pieces.waiting & (counts <= SLOTS))
        source, fragment = tf.gather_nd(pieces.text, rows), tf.gather_nd(pieces.fragment, rows)
        plain, in_capitals, open_ended = self._prepared(source, fragment)
        numbered, _ = strings.replaced(
            marks.ANY_SPAN, lambda found: tf.gather(marks.PLACEHOLDERS, strings.columns(found)), plain
        )
        ids = self.sentences.encode(numbered)
        limits = tf.where(fragment, fragment_limit(self.max_tokens), self.max_tokens)
        fits = tf.where((tf.cast(ids.row_lengths(), tf.int32) <= limits) | (strings.length(source) == 1))[:, 0]
        rows, ids, *facts = (tf.gather(part, fits) for part in (rows, ids, source, fragment, in_capitals, open_ended))
        n_best = tf.shape(spans)[0]
        found = self.sentences.translate(ids, n_best)

        sentence = tf.range(tf.size(found.texts)) // n_best  # of each hypothesis
        output, order, whole = _read_back(_flat(found.texts), tf.gather(tf.gather_nd(kinds, rows), sentence))
        output = self._polished(output, *(tf.gather(fact, sentence) for fact in facts))
        whole = tf.reshape(whole, (-1, n_best))
        good = tf.cast(tf.where(whole[:, 0]), tf.int32)
        usable = whole & ((found.scores > IMPOSSIBLE_BELOW) | (tf.range(n_best) == 0))
        chosen = good * n_best + nth_usable(tf.gather_nd(usable, good))
        done = tf.gather_nd(rows, good)
        first_spans = tf.gather_nd(tf.cumsum(counts, exclusive=True), done)
        spans = _reordered(spans, first_spans, tf.gather(order, _flat(chosen)))

        def marked(where: tf.Tensor) -> tf.Tensor:
            return tf.scatter_nd(where, tf.ones_like(where[:, 0]), tf.shape(counts, tf.int64)) > 0

        tried, passed = marked(rows), marked(done)
        stopped = marked(tf.gather_nd(rows, tf.where(whole[:, 0] & found.stopped[:, 0])))
        again = pieces.waiting & ~passed
        left = tf.where(again, pieces.text, "")
        around_spans = tf.strings.regex_replace(left, marks.ANY_SPAN, rf"{marks.CUT}\0{marks.CUT}")
        pieces = pieces._replace(
            fragment=pieces.fragment | again,
            translated=pieces.translated | passed,
            stopped=pieces.stopped | stopped,
            outputs=tf.tensor_scatter_nd_update(pieces.outputs, done, tf.gather(output, chosen)),
            scores=tf.tensor_scatter_nd_update(pieces.scores, done, tf.gather(_flat(found.scores), chosen)),
        )
        return self._cut(pieces, again, tf.where(tried, around_spans, _halved(left))), spans

    def _prepared(self, text: tf.Tensor, fragment: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        rules, habits = self.rules, self.habits
        text = strings.rewritten(rules.plain_forms, tensorflow_text.normalize_utf8(text, "NFC"))
        in_capitals = ~strings.has(rules.lower_case, text) & strings.has(rules.capitals, text)
        open_ended = strings.has(rules.unfinished, text) & (fragment | strings.has(SHORT, text))

        def usual(words: tf.RaggedTensor) -> tf.Tensor:
            forms = self.usual_forms.lookup(words.values)
            return tf.where(forms == "", words.values, forms)

        def usual_case(text: tf.Tensor) -> tf.Tensor:
            return strings.replaced(WORD, usual, strings.lower(text))[0]

        calmed, _ = strings.replaced(rules.shouting, lambda found: usual_case(found.values), text)
        text = tf.where(in_capitals, usual_case(tf.where(in_capitals, text, "")), calmed)
        if not habits.has_capitals:
            text = strings.lower(text)
        if habits.starts_with_capital:
            text, _ = strings.replaced(FIRST_LETTER, lambda found: strings.upper(found.values), text)
        return tf.where(open_ended, text + habits.full_stop, text), in_capitals, open_ended

    def _polished(
        self, text: tf.Tensor, source: tf.Tensor, fragment: tf.Tensor, in_capitals: tf.Tensor, open_ended: tf.Tensor
    ) -> tf.Tensor:
        text = tf.where(text == "", source, text)
        text = tf.where(open_ended, strings.rewritten([FULL_STOP], text), text)
        goes_on = fragment & strings.has(r"^\p{Ll}", source) & strings.has(self.rules.sentence_capital, text)
        lowered, _ = strings.replaced("^.", lambda found: strings.lower(found.values), text)
        return tf.where(in_capitals, strings.upper(text), tf.where(goes_on, lowered, text))


def _flat(values: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, [-1])


def _reordered(spans: tf.Tensor, firsts: tf.Tensor, orders: tf.RaggedTensor) -> tf.Tensor:
    """`orders` has n_best rows for each piece, whose spans begin at `firsts`."""
    n_best, rows = tf.shape(spans, tf.int64)[0], orders.value_rowids()
    first = tf.gather(tf.cast(firsts, tf.int64), rows // n_best)
    old, new = (tf.stack([rows % n_best, first + at], axis=1) for at in (orders.values, strings.columns(orders)))
    return tf.tensor_scatter_nd_update(spans, new, tf.gather_nd(spans, old))


def _read_back(text: tf.Tensor, kinds: tf.Tensor) -> tuple[tf.Tensor, tf.RaggedTensor, tf.Tensor]:
    """The text with marks for its placeholders, their numbers, and whether each is there once and in order."""
    text = tf.where(kinds == "", tf.strings.regex_replace(text, marks.ANY_PLACEHOLDER, ""), text)
    table = tf.strings.unicode_split(kinds, "UTF-8").to_tensor("", shape=(None, SLOTS))

    def numbers(found: tf.RaggedTensor) -> tf.RaggedTensor:
        return found.with_values(tf.argmax(tf.cast(found.values[:, None] == marks.PLACEHOLDERS, tf.int32), axis=1))

    def kinds_of(found: tf.RaggedTensor) -> tf.Tensor:
        return tf.gather_nd(table, tf.stack([found.value_rowids(), numbers(found).values], axis=1))

    text, found = strings.replaced(marks.ANY_PLACEHOLDER, kinds_of, strings.rewritten(CLEAN_OUTPUT, text))
    order = numbers(found)
    places = tf.one_hot(order.to_tensor(-1), SLOTS, dtype=tf.int32)  # (pieces, place in the output, number)
    once = tf.reduce_all(tf.reduce_sum(places, axis=1) == tf.cast(table != "", tf.int32), axis=1)
    fixed = places * tf.cast(strings.has(f"[{marks.ORDERED}]", table), tf.int32)[:, None, :]
    earlier_and_higher = tf.cumsum(tf.cumsum(fixed, axis=1, exclusive=True), axis=2, exclusive=True, reverse=True)
    return text, order, once & (tf.reduce_sum(fixed * earlier_and_higher, axis=(1, 2)) == 0)


def _halved(text: tf.Tensor) -> tf.Tensor:
    size, result = strings.length(text), text
    for rewrite, first, last in reversed(HALVINGS):
        start, stop = size * first // 100, size * last // 100
        before = strings.between(text, start, stop)
        middle = strings.rewritten([rewrite], before, everywhere=False)
        cut = strings.between(text, 0 * size, start) + middle + strings.between(text, stop, size)
        result = tf.where(middle != before, cut, result)
    return result
