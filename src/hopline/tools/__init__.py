"""Tools: each is defined once, and every interface is generated from that definition."""
