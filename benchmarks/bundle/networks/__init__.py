"""Training the bundled networks. All but `layout`, `repeats` and `weights` need PyTorch."""
