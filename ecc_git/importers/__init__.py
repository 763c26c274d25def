"""Import knowledge from other tools and from files, and export it for them."""
