"""Background jobs, their turns on the processor, compiling, and freeing memory."""
