"""The Explain workspace: linked views of one fit, and what each stage did."""
