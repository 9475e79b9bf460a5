"""A stack as files, for each tool that can apply them."""
