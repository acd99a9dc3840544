"""Studies that are Python objects, and what a notebook shows of them."""
