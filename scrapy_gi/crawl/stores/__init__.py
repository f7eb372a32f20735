"""Where wrappers are kept between crawls and shared between workers."""
