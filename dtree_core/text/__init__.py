"""Notes, and the wording of numbers and lists."""
