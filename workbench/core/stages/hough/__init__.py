"""Jin, Tan and Zhou, "Face Alignment Using Local Hough Voting".

Read `voting`, `response` and `fusion`, then `level`, which runs them.
"""
