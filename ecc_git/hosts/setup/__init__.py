"""Reading and editing the settings of a host, for `install`, `uninstall` and `doctor`."""
