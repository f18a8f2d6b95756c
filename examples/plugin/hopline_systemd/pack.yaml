name: systemd
description: The units of one machine, and what each starts with it.

tools:
  started_with:
    description: The units that starting this one also starts.
    parameters:
      unit: {type: entity, label: Unit}
    plan:
      start: $unit
      steps:
        - {relation: [DEPENDS_ON, WANTS], max_hops: 8}
    examples:
      - What starts with {unit}?
    sentence: "Starting {unit} also starts {names}."
