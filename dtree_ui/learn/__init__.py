"""The lessons of the Learn page. All run on the hiring table, whatever the visitor has loaded."""
