# Try, in this folder: hopline ask "Who should approve EX-101?"
name: workplace
description: Who reports to whom, who may approve what, and who supplies each building.
prompt: Say who and why. An approver is always someone above the person who asked.

vocabulary:
  labels:
    Person: {words: [employee, colleague]}
    Vendor: {words: [supplier]}
    Building: {words: [site]}
    Exception: {description: A request to set a policy aside., words: [waiver]}
  relations:
    REPORTS_TO: {words: [works for]}
    MAY_WAIVE: {description: "Authority to approve exceptions to a policy, up to the edge's until date."}

impact: [CONTAINS, USES, "SUPPLIES:in"]

examples:
  - What is the reporting chain of Omar Haddad?
  - Which vendors supply parts for North Hall?
  - Who should approve EX-101?

tools:
  reporting_chain:
    description: A person's manager, that manager's manager, and so on to the top.
    parameters:
      person: {type: entity, label: Person}
    plan:
      start: $person
      steps:
        - {relation: REPORTS_TO, direction: out, max_hops: 16}
      properties: [title]
    examples:
      - What is the reporting chain of {person}?
      - Who is above {person}?
      - Show the management chain for {person}
    sentence: "{person} reports up through {names}."
    empty: The graph records no manager for {person}.

  vendors_for_building:
    description: The vendors who now supply parts for any system in a building, with those parts.
    parameters:
      building: {type: entity, label: Building}
    plan:
      start: $building
      steps:
        - {relation: CONTAINS, direction: out, max_hops: 6}
        - {relation: USES, name: part}
        - relation: SUPPLIES
          edge_where:
            until: {ge: now, or_missing: true}
      properties: [part as parts, country]
    examples:
      - Which vendors supply parts for {building}?
      - Who supplies {building}?
    sentence: "Parts for {building} come from {total:vendor}: {names}."
    empty: The graph records no vendor for {building}.

  who_approves:
    description: The nearest manager above whoever asked for an exception who may waive its policy today.
    parameters:
      exception: {type: entity, label: Exception}
    plan:
      start: $exception
      steps:
        - {relation: REQUESTED_BY}
        - {relation: REPORTS_TO, direction: out, max_hops: 15}
      intersect:
        - start: $exception
          steps:
            - {relation: WAIVES}
            - relation: MAY_WAIVE
              edge_where:
                until: {ge: now, or_missing: true}
      properties: [title]
      limit: 1
    examples:
      - Who should approve {exception}?
      - Who can sign off {exception}?
    sentence: "{names} should approve {exception}."
    empty: The graph records nobody above the requester who may approve {exception}.
