"""What a day holds before anyone trades: its value, its pace, order sizes and set events."""
