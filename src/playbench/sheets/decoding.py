"""The bytes of a text file as text, whichever encoding it was saved in."""

import codecs
import re

from playbench.core.errors import InputError

_MARKS = {  # UTF-32 first, because its mark starts with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_LEGACY = ["cp1252", "mac_roman", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5"]
_SAMPLE = 100_000
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
# Signs that Windows-1252 is the wrong guess: a run of accents, or an odd capital or symbol within a word.
_NOT_WESTERN = re.compile(r"\ufffd|[^\x00-\x7f]{4}|[a-z][À-ÖØ-ÞŠŽŒŸ]|[a-z][†‡‰¹³¿][a-z]")
_MAC_TEXT = re.compile(rb"[\x00-\x9f\xa7\xca\xd0-\xd5]*")  # its accents, spaces, dashes and quotes
_OTHER_FORMAT = re.compile(r'\s*(<(!doctype|html|\?xml|table)|%PDF|\{\\rtf|(\[\s*)?\{\s*")', re.IGNORECASE)


def decode(data: bytes, source: str) -> str:
    encoding = _encoding(data)
    try:
        text = data.decode(encoding).rstrip("\x1a\0")
    except UnicodeDecodeError as error:
        if _is_binary(data[:_SAMPLE].decode(encoding, "replace")):
            raise not_a_spreadsheet(source) from None
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"{source}, line {line}: the text is damaged, or mixes encodings. Save it as 'CSV UTF-8'."
        ) from None
    if _OTHER_FORMAT.match(text) or _is_binary(text):
        raise not_a_spreadsheet(source)
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(f"{source}, line {line}: {control[0]!r} is a control character. Delete it.")
    return text


def not_a_spreadsheet(source: str) -> InputError:
    return InputError(f"{source} is not a spreadsheet that can be read. Save it as .xlsx, .ods or .csv.")


def locked(source: str) -> InputError:
    return InputError(f"{source} is protected by a password. Save a copy without one.")


def _is_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return len(_CONTROL.findall(sample)) > len(sample) / 20


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    head = data[:200]
    if head.count(0) > len(head) / 4 and len(data) % 2 == 0:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    as_utf8 = data.decode("utf-8", "replace")
    accented = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    if 2 * as_utf8.count("\ufffd") <= accented:
        return "utf-8"
    # Detection is unreliable on a short list of card names, so the commonest encoding is tried first.
    if not _NOT_WESTERN.search(data[:_SAMPLE].decode("cp1252", "replace")):
        return "cp1252"
    if _MAC_TEXT.fullmatch(data):
        return "mac_roman"
    from charset_normalizer import from_bytes

    guess = from_bytes(data, cp_isolation=_LEGACY).best()
    return guess.encoding if guess else "utf-8"
