"""The row loop: its speed on a CPU, and its machine code for a GPU."""
