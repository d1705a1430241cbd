"""Reading a user's file into a table, and writing it back with columns added."""
