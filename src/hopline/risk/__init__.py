"""`hopline risk`: what the difference between two revisions of a repository puts at risk."""
