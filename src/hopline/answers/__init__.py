"""What every answer has, whoever wrote it: its outcome, statements, caveats, and the parts that Hopline writes."""
