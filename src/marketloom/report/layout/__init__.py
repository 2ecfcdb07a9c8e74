"""What every report is made of: a page, its tables and its charts."""
