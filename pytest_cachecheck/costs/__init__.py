"""What traffic costs, and what it would cost with a fix. Dollars are worked out here and nowhere else."""
