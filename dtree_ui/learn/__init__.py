"""Show the Learn page. Its lessons use the hiring table, or on request the visitor's own."""
