"""Migration from ECC's data folder."""
