"""What ./dev and the wheel's build share. Python 3.8 with its standard library must be enough to run it."""
