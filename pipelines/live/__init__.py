"""Going live: the lists to serve, and experiments on the users who are served them."""
