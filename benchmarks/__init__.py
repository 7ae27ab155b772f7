"""Scripts that measure the product: `python -m benchmarks.<name> --help`."""
