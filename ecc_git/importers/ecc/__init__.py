"""Moving in from a data folder of ECC."""
