"""The exact quantities behind the teaching pages."""
