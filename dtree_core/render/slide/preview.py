"""A slide, or its picture alone, as SVG."""

from dtree_core.render.markup import FONT, element, escaped, rect
from dtree_core.render.slide.shapes import (
    HEIGHT,
    LEADING,
    LINE,
    PAD_X,
    PAD_Y,
    SOFT,
    WHITE,
    WIDTH,
    Area,
    Box,
    Connector,
    Picture,
    Slide,
    height_of,
)


def slide_svg(slide: Slide) -> str:
    cells = [cell for row in slide.table for cell in row]
    ruled = (cell.area for row in slide.table[::2] for cell in row)
    rules = (f"M{x} {y + height}h{width}" for x, y, width, height in ruled)
    content = (
        rect(0.5, 0.5, WIDTH - 1, HEIGHT - 1, rx=8, fill=WHITE, stroke=LINE)
        + _picture(slide.picture)
        + "".join(map(_box, [slide.title, *cells, *slide.remarks]))
        + element("path", d="".join(rules), stroke=LINE, stroke_width=0.5)
    )
    return _svg(content, Area(0, 0, WIDTH, HEIGHT))


def picture_svg(picture: Picture) -> str:
    """Return a picture with no room around it."""
    areas = [box.area for box in picture.boxes]
    left, top = min(each.x for each in areas) - 1, min(each.y for each in areas) - 1
    right = max(each.x + each.width for each in areas) + 1
    foot = max(each.y + each.height for each in areas) + 1
    return _svg(_picture(picture), Area(left, top, right - left, foot - top))


def _svg(content: str, area: Area) -> str:
    return element(
        "svg", content, xmlns="http://www.w3.org/2000/svg", font_family=FONT,
        width=f"{area.width:.1f}pt", height=f"{area.height:.1f}pt",
        viewBox=" ".join(f"{each:.1f}" for each in area),
    )  # fmt: skip


def _picture(picture: Picture) -> str:
    return "".join([*map(_connector, picture.connectors), *map(_box, picture.boxes)])


def _connector(connector: Connector) -> str:
    a, b = connector.start.area, connector.end.area
    if connector.sideways:
        x = a.x + a.width
        path = f"M{x:.1f} {a.y + a.height / 2:.1f}H{(x + b.x) / 2:.1f}V{b.y + b.height / 2:.1f}"
        path += f"H{b.x:.1f}"
    else:
        path = f"M{a.x + a.width / 2:.1f} {a.y + a.height:.1f}L{b.x + b.width / 2:.1f} {b.y:.1f}"
    return element("path", d=path, fill="none", stroke=SOFT, stroke_width=1)


def _box(box: Box) -> str:
    x, y, width, height = box.area
    markup = ""
    if box.fill:
        markup = rect(
            *box.area, rx=5 if box.outline else 0, fill=box.fill, stroke=box.outline,
            stroke_dasharray="4 3" if box.dashed else None,
        )  # fmt: skip
    y += PAD_Y + ((height - height_of(box.texts)) / 2 if box.outline else 0)
    x += width - PAD_X if box.to_right else PAD_X
    for text in box.texts:
        for line in text.lines:
            y += text.size * LEADING
            markup += element(
                "text", escaped(line), x=x, y=y - text.size / 4, font_size=text.size,
                fill=text.colour, font_weight="bold" if text.bold else None,
                text_anchor="end" if box.to_right else None,
            )  # fmt: skip
    return markup
