"""The SQLite database that GI_DATABASE switches on."""
