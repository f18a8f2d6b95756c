"""One reader for each format that is a document, or a history."""
