"""Neo4j and other Bolt servers, through the official driver."""
