"""Records on their way to feeds: item classes and exporters."""
