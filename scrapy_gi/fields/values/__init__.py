"""Reading numbers, money and dates out of text."""
