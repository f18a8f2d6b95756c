"""Plans: typed walks that a model or a pack writes in place of a query."""
