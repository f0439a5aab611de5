"""The benchmark: linkclash and its baselines, side by side."""
