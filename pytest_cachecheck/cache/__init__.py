"""What the provider keeps, and how requests relate to each other. No I/O: time is an argument."""
