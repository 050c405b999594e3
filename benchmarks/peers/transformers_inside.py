"""Runs in the environment of transformers: python transformers_inside.py COMMAND ARGUMENT..."""

import io
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece
import transformers

WITH_LOGITS = 4  # sentences


def _lines(path: str) -> list[str]:
    return Path(path).read_text("utf-8-sig").splitlines()


def _pieces(path: Path, lines: list[str], size: int, **options: Any) -> list[str]:
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=written, vocab_size=size, minloglevel=2, **options
    )
    path.write_bytes(written.getvalue())
    return sentencepiece.SentencePieceProcessor(str(path)).id_to_piece(list(range(size)))


def _save_random(model: Any, folder: Path) -> None:
    """With biases and gains random too, or a mix-up among them would not show."""
    import torch

    with torch.no_grad():
        for name, weight in model.state_dict().items():
            if "norm" in name or name.endswith("bias"):
                weight += 0.1 * torch.randn_like(weight)
    model.save_pretrained(folder)


def random_marian(out: str, sources: str, targets: str, width: str, size: str, activation: str) -> None:
    """Laid out as OPUS-MT is, with target-language tokens. Only swish comes with scaled embeddings, as there."""
    folder, inner = Path(out), 2 * int(width)
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / name for name in ("source.spm", "target.spm", "vocab.json")]
    options = {"normalization_rule_name": "identity", "character_coverage": 1.0}
    pieces = [_pieces(files[n], _lines(text), int(size), **options)[3:] for n, text in enumerate((sources, targets))]
    vocabulary = ["</s>", "<unk>", ">>fra<<", ">>por_BR<<", ">>por_PT<<", *sorted({*pieces[0], *pieces[1]}), "<pad>"]
    files[2].write_text(json.dumps({piece: number for number, piece in enumerate(vocabulary)}))
    transformers.MarianTokenizer(*map(str, files), source_lang="eng", target_lang="roa").save_pretrained(folder)
    stacks = {"layers": 2, "attention_heads": 2, "ffn_dim": inner}
    config = transformers.MarianConfig(
        vocab_size=len(vocabulary),
        d_model=int(width),
        activation_function=activation,
        scale_embedding=activation == "swish",
        max_position_embeddings=256,
        pad_token_id=len(vocabulary) - 1,
        decoder_start_token_id=len(vocabulary) - 1,
        forced_eos_token_id=None,
        init_std=2 * int(width) ** -0.5,  # with less, it would only repeat one token
        **{f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in stacks.items()},
    )
    transformers.set_seed(0)
    _save_random(transformers.MarianMTModel(config), folder)


def random_t5(out: str, sources: str, targets: str, width: str, size: str) -> None:
    folder, lines = Path(out), [*_lines(sources), *_lines(targets), "translate English to French:"]
    folder.mkdir(parents=True, exist_ok=True)
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    _pieces(
        folder / "spiece.model", lines, int(size), normalization_rule_name="identity", character_coverage=1.0, **ids
    )
    shape = {"d_model": int(width), "d_kv": int(width) // 2, "num_heads": 2, "d_ff": 2 * int(width), "num_layers": 2}
    buckets = {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 16}
    config = transformers.T5Config(vocab_size=int(size), decoder_start_token_id=0, **shape, **buckets)
    transformers.set_seed(0)
    model = transformers.T5ForConditionalGeneration(config)
    for name, weight in model.named_parameters():  # as they are, it would only repeat one token
        weight.data *= 0.2 if "shared" in name else 1 if "norm" in name else 2
    _save_random(model, folder)


def as_h5(folder: str, out: str) -> None:
    """This alone needs transformers 4, with TensorFlow."""
    transformers.TFAutoModelForSeq2SeqLM.from_pretrained(folder).save_pretrained(out, safe_serialization=False)


class Translator:
    def __init__(self, name: str, prefix: str) -> None:
        self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name).eval()
        self.tokenizer, self.prefix = transformers.AutoTokenizer.from_pretrained(name), prefix

    def generate(self, texts: list[str], batch: int, **options: Any) -> list[list[int]]:
        """In batches of like length. The ids have no start, end or padding."""
        order, found = sorted(range(len(texts)), key=lambda index: len(texts[index])), {}
        for rows in (order[at : at + batch] for at in range(0, len(order), batch)):
            inputs = self.tokenizer([self.prefix + texts[row] for row in rows], padding=True, return_tensors="pt")
            for row, ids in zip(rows, self.model.generate(**inputs, **options).tolist(), strict=True):
                found[row] = ids[1 : [*ids, self.tokenizer.eos_token_id].index(self.tokenizer.eos_token_id)]
        return [found[row] for row in range(len(texts))]


def answers(name: str, prefix: str, sources: str, longest: str, out: str) -> None:
    """Greedy translations, and the logits of the first few."""
    import torch

    translator, texts = Translator(name, prefix), _lines(sources)
    tokenizer, options = translator.tokenizer, {"num_beams": 1, "max_new_tokens": int(longest), "min_new_tokens": 1}
    inputs = tokenizer([prefix + text for text in texts]).input_ids
    found = translator.generate(texts, 16, suppress_tokens=[tokenizer.pad_token_id], **options)
    with torch.no_grad():
        logits = [
            translator.model(torch.tensor([source]), labels=torch.tensor([target])).logits[0]
            for source, target in zip(inputs[:WITH_LOGITS], found, strict=False)
        ]
    decoded = tokenizer.batch_decode(found, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    record = {"texts": texts, "sources": inputs, "targets": found, "translations": decoded}
    np.savez_compressed(out, record=json.dumps(record | {"with_logits": len(logits)}), logits=np.concatenate(logits))


def serve(name: str, prefix: str) -> None:
    """Beam 4, for each line of [precision, batch, texts] on standard input."""
    import torch

    translators = {precision: Translator(name, prefix) for precision in ("float32", "bfloat16", "int8")}
    translators["bfloat16"].model.bfloat16()
    torch.ao.quantization.quantize_dynamic(translators["int8"].model, {torch.nn.Linear}, inplace=True)
    for precision, batch, texts in map(json.loads, sys.stdin):
        translator = translators[precision]
        ids = translator.generate(texts, batch, num_beams=4, early_stopping=True, max_new_tokens=300)
        print(json.dumps(translator.tokenizer.batch_decode(ids, skip_special_tokens=True)), flush=True)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
