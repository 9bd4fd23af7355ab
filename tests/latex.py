"""Compiling tables as a paper would."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

COMPLAINT = re.compile(
    r"^(?:! |Overfull \\[hv]box|LaTeX Warning: Float too large|Missing character).*|^=== (.*)", re.MULTILINE
)


def compile_tables(files, pdf=None, preamble=r"\documentclass{article}\usepackage{array,booktabs}"):
    """Fail unless pdflatex sets each `.tex` file among `files` within the page.

    `files` maps names to text or bytes, as a report's bundle does. `pdf` is where to keep the result.
    """
    pdflatex = shutil.which("pdflatex") or pytest.skip("pdflatex is not on PATH")
    tables = {name: text for name, text in files.items() if name.endswith(".tex")}
    assert tables
    with tempfile.TemporaryDirectory() as folder:
        lines = [preamble, r"\tracinglostchars=1\begin{document}"]
        for number, text in enumerate(tables.values()):
            Path(folder, f"{number}.tex").write_bytes(text.encode() if isinstance(text, str) else text)
            lines.append(rf"\typeout{{=== {number}}}\input{{{number}}}\clearpage")
        Path(folder, "paper.tex").write_text("\n".join([*lines, r"\end{document}"]))
        options = ["-interaction=nonstopmode", "-no-shell-escape", *([] if pdf else ["-draftmode"])]
        done = subprocess.run([pdflatex, *options, "paper"], cwd=folder, capture_output=True, timeout=120)
        name, complaints = "the preamble", []
        for match in COMPLAINT.finditer(Path(folder, "paper.log").read_text(errors="replace")):
            if match[1]:
                name = list(tables)[int(match[1])]
            else:
                complaints.append(f"{name}: {match[0]}")
        assert not complaints and done.returncode == 0, "\n".join(complaints)
        if pdf:
            shutil.copy(Path(folder, "paper.pdf"), pdf)
