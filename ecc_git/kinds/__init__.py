"""The kinds of records, with a folder for each family. `table` lists them all."""
