"""Emission densities with no parametric family."""
