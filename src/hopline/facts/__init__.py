"""What sources claim, how claims merge into facts, and what differs between versions."""
