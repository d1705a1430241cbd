"""Tables: reading them, typing their columns and encoding them for the algorithms."""
