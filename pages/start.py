"""The Start page: what this is, and three ways in."""

from pages.parts.layout import heading

heading("Penalty Lab", "Fit a family of models once, then drag the penalty and watch the choice change.")
