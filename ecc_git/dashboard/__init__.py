"""One self-contained HTML file about the store."""
