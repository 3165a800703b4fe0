"""One module a format, each with `read(source, draft)`, and the parts that they share."""
