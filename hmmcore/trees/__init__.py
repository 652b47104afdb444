"""Context trees."""
