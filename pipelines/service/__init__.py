"""What keeps studies running unattended, and the server that shows them."""
