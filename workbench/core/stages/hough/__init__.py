"""Jin, Tan and Zhou, "Face Alignment Using Local Hough Voting".

Read `voting`, `response` and `fusion`, then `level`, which runs them. `learned` runs them on a
network's responses.
"""
