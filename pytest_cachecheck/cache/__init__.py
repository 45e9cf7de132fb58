"""What the provider keeps, and what it charges for. No I/O: time is an argument."""
