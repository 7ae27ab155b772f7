"""Why a fit came out as it did, read from its trace."""
