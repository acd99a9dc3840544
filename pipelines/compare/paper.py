"""The files to paste into a paper: tables as LaTeX, charts as PDF, and a document of them all."""

import re
from collections.abc import Sequence

from pipelines.compare.displays import Part
from pipelines.report.latex import escaped, latex, unnumbered

DOCUMENT = "paper.tex"
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\usepackage{booktabs,float,graphicx}
\floatplacement{table}{H}
\floatplacement{figure}{H}"""
_BEYOND_PDFLATEX = re.compile(
    r"[^\x00-\x7fÀ-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ\u2013\u2014\u2018\u2019\u201c\u201d]"
)


def paper_files(parts: Sequence[Part]) -> dict[str, bytes]:
    """Return each file's content, by its path in the comparison's folder."""
    tables, figures, body = {}, {}, []
    for part in parts:
        folder = f"{part.study}/" if part.study else ""
        context = f"{part.study}: {part.context}" if part.study else part.context
        body.append(rf"\section*{{{escaped(part.study or 'Across the data sets')}}}")
        for name, grid in part.tables.items():
            if grid.rows:
                path = f"tables/{folder}{name}.tex"
                tables[path] = latex(grid, context, fitted=True)
                body.append(rf"\input{{{path}}}")
        for name, picture in part.figures.items():
            path = f"figures/{folder}{name}.pdf"
            figures[path] = picture.pdf
            caption = escaped(f"{unnumbered(picture.title)}. {context}".strip())
            body += [
                r"\begin{figure}\centering",
                rf"\includegraphics[width=0.55\linewidth]{{{path}}}",
                rf"\caption{{{caption}}}",
                r"\end{figure}",
            ]
        body.append(r"\clearpage")
    unknown = sorted(set(_BEYOND_PDFLATEX.findall("".join([*tables.values(), *body]))))
    document = [_PREAMBLE, *_stand_ins(unknown), r"\begin{document}", *body, r"\end{document}", ""]
    texts = tables | {DOCUMENT: "\n".join(document)}
    return figures | {path: text.encode() for path, text in texts.items()}


def _stand_ins(characters: Sequence[str]) -> list[str]:
    """pdfLaTeX would stop at a letter that its fonts lack. It prints the letter's code instead."""
    codes = (f"{ord(character):04X}" for character in characters)
    lines = [rf"\DeclareUnicodeCharacter{{{code}}}{{[{code}]}}" for code in codes]
    return [r"\ifdefined\DeclareUnicodeCharacter", *lines, r"\fi"] if lines else []
