"""Small convolutional networks, run in NumPy. `benchmarks/bundle/networks` trains them."""
