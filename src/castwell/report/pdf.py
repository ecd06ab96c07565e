"""A report as a paginated PDF. Typst is given the blocks as JSON, so no text is ever read as markup."""

import io
import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import pypdf
import typst

from castwell.core.files import replacing
from castwell.core.names import legible
from castwell.report.blocks import SIGNS, Block, Page, Picture, Report
from castwell.report.stored import as_data

_PICTURES_AT_ONCE = 24  # Typst holds over 1 MB for each, so a long report is set in parts and bound


def write_pdf(report: Report, path: Path | str, pictures: Path, paper: Literal["a4", "us-letter"] = "a4") -> None:
    """Every plot must have been stored as a `Picture`, in the folder ``pictures``, which also holds any logo.

    It is set twice: the first time shows the page of each heading, for the contents, and the number of pages.
    """
    bundled = Path(str(getattr(find_spec("matplotlib"), "origin", ""))).with_name("mpl-data") / "fonts" / "ttf"
    template = Path(__file__).with_name("page.typ").read_bytes()
    compiler: Any = typst.Compiler(root=pictures, font_paths=[bundled])
    frame = {name: getattr(report, name) for name in ("title", "subtitle", "firm", "footer")}
    frame |= {"logo": Path(report.logo).name, "paper": paper, "signs": SIGNS}
    parts, listed = _parts(report.blocks), report.listed()

    def set_part(blocks: Sequence[Block], first_page: int, pages: int, numbers: Sequence[int]) -> pypdf.PdfReader:
        contents = [(page.title, page.level, number) for page, number in zip(listed, numbers, strict=True)]
        data = frame | {"blocks": [*map(_data, blocks)], "first_page": first_page, "pages": pages, "contents": contents}
        text = legible(json.dumps(data, ensure_ascii=False))
        return pypdf.PdfReader(
            io.BytesIO(compiler.compile(template, sys_inputs={"report": text}, format="pdf", pdf_tags=False))
        )

    firsts, numbers = [1], list[int]()
    for part in parts:
        trial = set_part(part, firsts[-1], 0, [0] * len(listed))
        numbers += [firsts[-1] + (trial.get_destination_page_number(mark) or 0) for mark in trial.outline]  # type: ignore[arg-type]
        firsts.append(firsts[-1] + len(trial.pages))
    bound = pypdf.PdfWriter()
    for part, first in zip(parts, firsts, strict=False):
        bound.append(set_part(part, first, firsts[-1] - 1, numbers), import_outline=False)
    parent = None
    for page, number in zip(listed, numbers, strict=True):
        above = parent if page.level > 1 else None
        mark = bound.add_outline_item(title=page.title, page_number=number - 1, parent=above, is_open=False)
        parent = mark if page.level == 1 else parent
    bound.add_metadata({"/Title": report.title, "/Author": report.firm, "/Producer": "castwell"})
    with replacing(path) as file:
        bound.write(file)


def _parts(blocks: Sequence[Block]) -> list[Sequence[Block]]:
    starts, pictures = [0], 0
    for number, block in enumerate(blocks):
        if isinstance(block, Page) and pictures >= _PICTURES_AT_ONCE:
            starts, pictures = [*starts, number], 0
        pictures += isinstance(block, Picture)
    return [blocks[start:end] for start, end in zip(starts, [*starts[1:], len(blocks)], strict=True)]


def _data(block: Block) -> dict[str, Any]:
    return as_data(Picture(Path(block.file).name, block.caption) if isinstance(block, Picture) else block)
