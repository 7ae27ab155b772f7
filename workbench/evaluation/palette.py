"""Colours that the report and the window's plots share."""

# Okabe and Ito's colours, which stay apart for colour-blind readers.
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7f7f7f")
ERROR_COLOUR_MAP = "plasma"
TRUE_COLOUR = "#ff3b30"
FITTED_COLOUR = "#30e070"


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]
