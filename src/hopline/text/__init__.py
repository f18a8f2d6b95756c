"""Words, stems and names in text."""
