"""A slide as a PowerPoint file, whose shapes can be edited."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Any

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_LINE
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from dtree_core.render.markup import for_xml
from dtree_core.render.slide.shapes import (
    HEIGHT,
    LINE,
    PAD_X,
    PAD_Y,
    SMALLEST,
    SOFT,
    WIDTH,
    Box,
    Slide,
)

_TITLE_ONLY = 5
#: The points of a rectangle to which a connector can be glued.
_TOP, _LEFT, _FOOT, _RIGHT = range(4)
#: PowerPoint's table style "No Style, No Grid".
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


def to_pptx(slide: Slide) -> bytes:
    deck = _empty_deck(slide.title.texts[0].words)
    page = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
    title = page.shapes.title
    title.left, title.top, title.width, title.height = map(Pt, slide.title.area)
    _write(title.text_frame, slide.title)
    shapes = {id(box): _add_box(page, box) for box in slide.picture.boxes}
    for start, end, sideways in slide.picture.connectors:
        kind = MSO_CONNECTOR.ELBOW if sideways else MSO_CONNECTOR.STRAIGHT
        connector = page.shapes.add_connector(kind, 0, 0, 0, 0)
        connector.begin_connect(shapes[id(start)], _RIGHT if sideways else _FOOT)
        connector.end_connect(shapes[id(end)], _LEFT if sideways else _TOP)
        connector.line.color.rgb, connector.line.width = _rgb(SOFT), Pt(1)
        _drop_theme(connector)
    _add_table(page, slide.table)
    for box in slide.remarks:
        _add_box(page, box)
    notes = (for_xml(" ".join(each.split())) for each in slide.notes)
    page.notes_slide.notes_text_frame.text = "\n".join(notes)
    deck.save(file := io.BytesIO())
    return file.getvalue()


def _empty_deck(title: str) -> Any:
    """Return python-pptx's template at 16:9, without its author and its thumbnail."""
    deck: Any = Presentation()
    stretch = Pt(WIDTH) / deck.slide_width
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    for layout in (deck.slide_master, *deck.slide_layouts):
        for shape in layout.placeholders:
            if shape.element.xfrm is not None:
                shape.left, shape.width = round(shape.left * stretch), round(shape.width * stretch)
    about, package = deck.core_properties, deck.part.package
    about.title, about.last_modified_by, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    package.drop_rel(
        package.relate_to(
            package.part_related_by(RELATIONSHIP_TYPE.THUMBNAIL), RELATIONSHIP_TYPE.THUMBNAIL
        )
    )
    return deck


def _add_box(page: Any, box: Box) -> Any:
    place = [Pt(each) for each in box.area]
    if box.fill:
        kind = MSO_SHAPE.ROUNDED_RECTANGLE if box.outline else MSO_SHAPE.RECTANGLE
        shape = page.shapes.add_shape(kind, *place)
        shape.fill.solid()
        shape.fill.fore_color.rgb = _rgb(box.fill)
        _drop_theme(shape)
    else:
        shape = page.shapes.add_textbox(*place)
    if box.outline:
        shape.adjustments[0] = 5 / min(box.area.width, box.area.height)
        shape.line.color.rgb, shape.line.width = _rgb(box.outline), Pt(1)
        shape.line.dash_style = MSO_LINE.DASH if box.dashed else MSO_LINE.SOLID
    shape.name = box.name
    _write(shape.text_frame, box)
    return shape


def _drop_theme(shape: Any) -> None:
    """Take away the template's shadow and outline."""
    shape.element.remove(*shape.element.xpath("p:style"))


def _add_table(page: Any, rows: Sequence[Sequence[Box]]) -> None:
    x, y, _, _ = rows[0][0].area
    frame = page.shapes.add_table(len(rows), len(rows[0]), Pt(x), Pt(y), Pt(1), Pt(1))
    frame.name, table = "Top segments", frame.table
    frame.element.xpath(".//a:tableStyleId")[0].text = _PLAIN_TABLE
    for column, box in zip(table.columns, rows[0], strict=True):
        column.width = Pt(box.area.width)
    for row, boxes in zip(table.rows, rows, strict=True):
        row.height = Pt(boxes[0].area.height)
        for cell, box in zip_longest(row.cells, boxes):
            _set_margins(cell, PAD_X, PAD_Y)
            if box:
                _add_paragraphs(cell.text_frame, box)
            else:  # Even a cell that a merge hides sets the row's least height.
                cell.text_frame.paragraphs[0].font.size = Pt(SMALLEST)
        if len(boxes) == 1:
            row.cells[0].merge(row.cells[len(row.cells) - 1])
    colour = f'<a:solidFill><a:srgbClr val="{LINE[1:]}"/></a:solidFill>'
    for properties in frame.element.xpath(".//a:tr[position() mod 2 = 1]//a:tcPr"):
        properties.append(parse_xml(f'<a:lnB {nsdecls("a")} w="{Pt(0.5)}">{colour}</a:lnB>'))


def _write(frame: Any, box: Box) -> None:
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.vertical_anchor = MSO_ANCHOR.MIDDLE if box.outline else MSO_ANCHOR.TOP
    rounding = 1.5 if box.outline else 0  # Round corners push the text in by themselves.
    _set_margins(frame, PAD_X - rounding, PAD_Y - rounding)
    _add_paragraphs(frame, box)


def _set_margins(holder: Any, beside: float, above: float) -> None:
    holder.margin_left = holder.margin_right = Pt(beside)
    holder.margin_top = holder.margin_bottom = Pt(above)


def _add_paragraphs(frame: Any, box: Box) -> None:
    for place, text in enumerate(box.texts):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.RIGHT if box.to_right else PP_ALIGN.LEFT
        run = paragraph.add_run()
        run.text, font = text.words, run.font
        font.name, font.size, font.bold = "Arial", Pt(text.size), text.bold
        font.color.rgb = _rgb(text.colour)


def _rgb(colour: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(colour[1:]))
