import sys

# The benchmarks lock their cache and count their memory as Unix does.
collect_ignore = ["test_peers.py", "test_support.py"] if sys.platform == "win32" else []
