"""Any text as LaTeX that pdfLaTeX sets without a package, and how wide it comes out."""

# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

FONT_SIZE = 8  # points
BREAKS = " +-_/,;]"  # a line may end after these
LONG_WORD = 70  # points: a paragraph may break within a wider word


def _pairs(text: str) -> dict[str, str]:
    return {pair[0]: pair[1:] for pair in text.split()}


# In points, of Computer Modern at `FONT_SIZE` with its widest kerning. Most journals' fonts are narrower.
_WIDTHS = {
    character: width
    for characters, width in (
        ("il.,:;!`[]|", 2.4),
        (" -j", 2.85),
        ("frst()I'", 3.4),
        ("cez", 3.8),
        ('0123456789g/*$?{}\\~^"', 4.3),
        ("adhknoquvxyJS_", 4.75),
        ("bp", 5.0),
        ("wBCEFLPRTZ", 6.3),
        ("ADGHKNOQUVXY+=<>&@", 6.7),
        ("m%#", 7.1),
    )
    for character in characters
}
_WIDEST = 8.8
_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}  # the \\ above would take them as its own
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
    }
)
_SIGNS = _pairs(
    r"""
    −- ±\pm ≥\geq ≤\leq ≠\neq ≈\approx ×\times ÷\div ·\cdot ∞\infty °^\circ →\to ←\gets ¹^1 ²^2 ³^3
    α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu ν\nu ξ\xi
    οo π\pi ρ\rho ς\varsigma σ\sigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega
    Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega
    """
)
_LETTERS = _pairs(r"ß\ss æ\ae Æ\AE œ\oe Œ\OE ø\o Ø\O ł\l Ł\L ı\i –\textendash —\textemdash")
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True)
) | {"\u0323": "d", "\u0327": "c"}
_CYRILLIC = _pairs(
    """
    аa бb вv гg дd еe ёyo жzh зz иi йy кk лl мm нn оo пp рr сs тt уu фf хkh цts чch шsh щshch ъ" ыy ь' эe юyu
    яya єye іi їyi ґg ўw ђdj јj љlj њnj ћć џdž
    """
)
_STAND_INS = (
    _CYRILLIC
    | {letter.upper(): latin.capitalize() for letter, latin in _CYRILLIC.items()}
    | _pairs("""ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΥY ΧX ‘` ’' “" ”" „" «" »" đd ĐD ðd ÐD þth ÞTh""")
)


class Glyph(NamedTuple):
    source: str
    width: float  # in points, at most
    may_end_line: bool = False


@cache
def _glyphs(character: str) -> tuple[Glyph, ...]:
    if " " <= character <= "~":
        source = _ESCAPES.get(character, character)
        return (Glyph(source, _WIDTHS.get(character, _WIDEST), character in BREAKS),)
    if character in _SIGNS:
        return (Glyph(f"${_SIGNS[character]}$", _WIDEST if character in "∞→←" else 7.1),)
    if character in _LETTERS:
        return (Glyph(f"{{{_LETTERS[character]}}}", _WIDEST),)
    if character in _STAND_INS:
        return tuple(glyphs(_STAND_INS[character]))
    base, *marks = parts = list(unicodedata.normalize("NFKD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        letter = r"\i" if base == "i" and marks[0] not in "\u0323\u0327" else base
        return (Glyph(f"\\{_ACCENTS[marks[0]]}{{{letter}}}", max(4.3, _WIDTHS.get(base, _WIDEST))),)
    plain = "".join(part for part in parts if not unicodedata.combining(part))
    is_known = all(part.isascii() or part in _SIGNS or part in _STAND_INS for part in plain)
    return tuple(glyphs(plain if is_known and plain not in ("", character) else f"[U{ord(character):04X}]"))


def glyphs(text: str) -> list[Glyph]:
    """Cyrillic is transliterated. A character that pdfLaTeX lacks otherwise is given by its code: [U9332]."""
    return [glyph for character in unicodedata.normalize("NFC", text) for glyph in _glyphs(character)]


def width_of(line: Sequence[Glyph]) -> float:
    return sum(glyph.width for glyph in line)


def source_of(line: Sequence[Glyph]) -> str:
    """Hyphens are kept from joining into a dash."""
    return re.sub("-(?=-)", "-{}", "".join(glyph.source for glyph in line))


def words(text: Sequence[Glyph]) -> Iterator[list[Glyph]]:
    """The pieces between which a line may end."""
    word: list[Glyph] = []
    for glyph in text:
        word.append(glyph)
        if glyph.may_end_line:
            yield word
            word = []
    yield word


def wrapped(text: Sequence[Glyph], width: float) -> list[list[Glyph]]:
    """Lines of at most this width. A word that is wider breaks anywhere."""
    lines: list[list[Glyph]] = [[]]
    for word in words(text):
        for piece in [word] if width_of(trimmed(word)) <= width else [[glyph] for glyph in word]:
            if lines[-1] and width_of(trimmed(lines[-1] + piece)) > width:
                lines.append([])
            lines[-1] += piece
    return [trimmed(line) for line in lines]


def trimmed(line: list[Glyph]) -> list[Glyph]:
    return line[:-1] if line and line[-1].source == " " else line


def paragraph(text: str) -> str:
    """For TeX to break into lines, which by itself it cannot do within a long name."""
    pieces = (map(source_of, wrapped(glyphs(word), LONG_WORD)) for word in text.split())
    return " ".join(r"\allowbreak{}".join(word) for word in pieces)
