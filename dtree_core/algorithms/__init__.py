"""The algorithms, each with its own choices and kernels."""
