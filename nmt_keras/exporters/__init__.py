"""From a translator to the formats that other programs run."""

from pathlib import Path
from typing import TYPE_CHECKING

from nmt_keras import atomic
from nmt_keras.config import SearchSettings, changed
from nmt_keras.console import native_logs_hidden
from nmt_keras.errors import NmtError, report_full_disk
from nmt_keras.exporters import versions
from nmt_keras.exporters.phone_folder import write_phone_folder

if TYPE_CHECKING:
    from nmt_keras.translator import Translator

FORMATS = ("savedmodel", "tflite", "ctranslate2")
DIGEST_FILE = "weights.sha256"  # by which an export knows an earlier one of the same model


def export(
    translator: "Translator",
    out: Path,
    format: str,
    version: int | None,
    beam: int | None,
    quantize: str | None,
    force: bool,
) -> Path:
    if format not in FORMATS:
        raise NmtError(f"There is no format {format!r}. Use one of: {', '.join(FORMATS)}.")
    if quantize not in (None, "int8", "none"):
        raise NmtError(f"There is no quantisation {quantize!r}. Use int8 or none.")
    search = translator.config.search if beam is None else changed(translator.config.search, {"beam": beam})
    if format == "savedmodel":
        if quantize == "int8":
            raise NmtError("A SavedModel holds float weights. For int8, export to tflite or ctranslate2.")
        with report_full_disk(out):
            return _export_savedmodel(translator, out, version, search)
    if version is not None:
        raise NmtError("Only the savedmodel format has numbered versions.")
    if format == "ctranslate2" and beam is not None:
        raise NmtError("CTranslate2 takes its beam width when it translates, and not at export.")
    if (folder := translator.weights.folder) and folder.path.resolve() == out.resolve():
        raise NmtError(f"{out} is the model itself, whose files this export would overwrite. Choose another folder.")

    int8 = quantize != "none"
    with report_full_disk(out):
        content = _tflite(translator, search, int8) if format == "tflite" else None
    model = translator.weights.trained_model() if content is None else None
    with native_logs_hidden(), report_full_disk(out), atomic.new_folder(out) as draft:
        if content is not None:
            write_phone_folder(draft, content, translator, search, int8)
        if model is not None:
            from nmt_keras.exporters.ctranslate2 import write_ctranslate2

            write_ctranslate2(draft, model, translator.tokenizer, search, int8)
        (draft / DIGEST_FILE).write_bytes(_format_digest(translator, format))
        if not force and not has_export_of(out, translator, format):
            _check_replaceable(out, draft)
    return out


def _tflite(translator: "Translator", search: SearchSettings, int8: bool) -> bytes:
    """A folder's own file needs no TensorFlow."""
    if int8 and (saved := translator.weights.saved_tflite()):
        return saved
    model = translator.weights.trained_model()
    from nmt_keras.exporters.tflite import convert

    return convert(model, translator.tokenizer, search, int8)


def _export_savedmodel(translator: "Translator", out: Path, version: int | None, search: SearchSettings) -> Path:
    languages = versions.Languages(translator.config.source, translator.config.target)
    versions.next_version(out, version, languages)  # refuse before the slow part
    translator.weights.trained_model()
    with native_logs_hidden(), versions.draft_in(out) as draft:
        from nmt_keras.exporters.savedmodel import write_savedmodel

        write_savedmodel(draft, translator, search)
        return versions.publish(draft, version, languages)


def _format_digest(translator: "Translator", format: str) -> bytes:
    return f"{translator.weights.identity()} {format}\n".encode()


def has_export_of(directory: Path, translator: "Translator", format: str) -> bool:
    """Whether `directory` holds an export of the translator's weights in `format`."""
    digest_file = directory / DIGEST_FILE
    return digest_file.is_file() and digest_file.read_bytes() == _format_digest(translator, format)


def _check_replaceable(out: Path, draft: Path) -> None:
    if taken := [path.name for path in sorted(draft.iterdir()) if atomic.has_content(out / path.name)]:
        raise NmtError(
            f"{out} holds another model or other files, and this export would overwrite {', '.join(taken)}. "
            "Choose another folder, or add --force."
        )
