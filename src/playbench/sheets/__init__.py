"""Cards and numbers from spreadsheets, and results back into them."""
