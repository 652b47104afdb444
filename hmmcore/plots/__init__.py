"""Results in, Plotly figures out. A figure is a plain dict: pass it to `plotly.io.show` in a notebook."""
