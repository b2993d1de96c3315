"""Users' files, read into cases."""
