"""FalkorDB, through its official client."""
