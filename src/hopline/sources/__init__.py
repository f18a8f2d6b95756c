"""Files in, node and edge batches out; and the way back. Import the module that you need."""
