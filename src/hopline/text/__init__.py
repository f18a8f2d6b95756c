"""Words, stems, names and numbers in text."""
