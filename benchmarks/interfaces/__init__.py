"""What the C and Python interfaces cost, and how they compare with other samplers."""
