"""Speed, measured beside other tools. Run `python -m benchmarks [NAME ...]`."""
