"""Show the Learn page. Its lessons all use the hiring table, whatever the visitor has loaded."""
