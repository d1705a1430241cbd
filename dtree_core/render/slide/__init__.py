"""A slide as plain shapes, which PowerPoint and its SVG preview both draw."""
