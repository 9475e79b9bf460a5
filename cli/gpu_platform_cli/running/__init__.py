"""What a running cluster holds, as plain data. `readers/live.py` fetches it."""
