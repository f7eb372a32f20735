"""GI_NAVIGATE: finding a site's lists from its home page, and giving each of their items once."""
