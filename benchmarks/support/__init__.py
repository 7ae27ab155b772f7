"""What the accuracy benchmarks share: data sets, trained models, options, tables and plots."""
