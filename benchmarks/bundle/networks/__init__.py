"""Training the bundled networks. The scripts `response` and `finder` need PyTorch."""
