"""What a change breaks, judged on the code as it is afterwards. `review.py` is the way in."""
