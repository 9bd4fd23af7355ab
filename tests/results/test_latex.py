# ruff: noqa: RUF001
import random
import re
import string

import pytest
from latex import compile_tables

from replaycm.results.report.latex_text import glyphs, paragraph, width_of
from replaycm.results.report.table import COUNT, FIGURE, Column, Table

ALPHABETS = [
    string.printable,
    string.punctuation,
    "WM@%",
    "bop fj)I",
    "ЖЩюя ёЇ",
    "録音室",
    "😀🎤\u200d\ufe0f",
    "≥±×°µΩ→—…",
    "ąęőřßøÆïĳ\u0301",
    "غرفة कमरा 방",
]


def random_table(rng):
    def text(longest):
        return "".join(rng.choices(rng.choice(ALPHABETS), k=rng.randint(1, longest)))

    columns, cells = [], {}
    for number in range(rng.choice([1, 2, 5, 14])):
        form, longest = rng.choice(["{}", FIGURE, COUNT, "{:.2f} ± 1.20"]), rng.choice([3, 12, 80])
        group = columns[-1].group if columns and rng.random() < 0.6 else rng.choice(["", text(20)])
        columns.append(Column(text(rng.choice([5, 30])), f"c{number}", form, group))
        cells[f"c{number}"] = longest if form == "{}" else None
    rows = [
        {
            key: text(size) if size else rng.uniform(-1, 1) * 10 ** rng.randint(0, 9)
            for key, size in cells.items()
        }
        for _ in range(rng.choice([1, 4, 40]))
    ]
    return Table("t", text(80), " ".join(text(30) for _ in range(rng.randint(0, 3))), columns, rows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[a]---b~", r"{[}a{]}-{}-{}-b\textasciitilde{}"),
        ("12.34 ± 1.20 ≥ 5 µs", r"12.34 $\pm$ 1.20 $\geq$ 5 $\mu$s"),
        ("Кухня Щи", "Kukhnya Shchi"),
        ("cafe\u0301 naïve Łódź", r"caf\'{e} na\"{\i}ve {\L}\'{o}d\'{z}"),
        ("録 😀", "{[}U9332{]} {[}U1F600{]}"),
    ],
)
def test_text_is_spelt_for_pdflatex(text, expected):
    assert paragraph(text) == expected


def test_a_table_in_parts_loses_no_figure_and_names_each_row_in_each():
    columns = [
        Column("Set", "set"),
        Column("Run", "run"),
        *(Column("EER", f"c{n}", FIGURE) for n in range(20)),
    ]
    rows = [
        {"set": "dev", "run": f"run{row}"} | {f"c{n}": row + n / 100 for n in range(20)} for row in range(120)
    ]
    source = Table("t", "Runs", "", columns, rows).latex(synthetic=False)
    found = {}
    for run, cells in re.findall(r"^dev & (run\d+) & (.*) \\\\$", source, re.MULTILINE):
        found.setdefault(run, []).extend(map(float, cells.split(" & ")))
    assert found == {row["run"]: pytest.approx(list(row.values())[2:]) for row in rows}
    assert source.count(r"\begin{table*}") == 1 + source.count("Runs, continued") > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (r"\begin{tabular}{l}\rule{346pt}{1pt}\end{tabular}", "Overfull"),
        (r"\rule{1pt}{560pt}", "Float too large"),
        ("Ж", "Unicode character"),
    ],
)
def test_the_check_fails_on_a_table_that_does_not_fit_or_compile(body, complaint):
    with pytest.raises(AssertionError, match=f"bad.tex: .*{complaint}"):
        compile_tables({"good.tex": "a", "bad.tex": rf"\begin{{table*}}{body}\end{{table*}}"})


@pytest.mark.slow
def test_no_character_is_wider_than_reckoned():
    texts = [chr(code) * 2 for code in [*range(33, 0x530), *range(0x1E00, 0x2300)]]
    texts += [first + second for first in string.printable[:94] for second in string.printable[:94]]
    boxes = (rf"\hbox to{width_of(glyphs(text)):.2f}pt{{{paragraph(text)}\hfil}}" for text in texts)
    compile_tables({"widths.tex": "\n".join([r"\footnotesize\frenchspacing", *boxes])})


@pytest.mark.slow
def test_any_table_fits_the_page():
    rng = random.Random(0)
    files = {f"{number}.tex": random_table(rng).latex(synthetic=True) for number in range(40)}
    long = Table("t", "Runs", "", [Column("Run", "run", COUNT)], [{"run": run} for run in range(3000)])
    compile_tables(files | {"long.tex": long.latex(synthetic=False)})
