"""Writers: the whole store as a backup, its facts for other tools, and a result as a diagram."""
