"""Building the record's grammar from its instances."""
