"""The landmark fitters that are compared, each behind `support.cache.Contestant`."""
