name: compliance
description: From a regulation to its business units, controls and open findings, and to who must fix them.
prompt: |
  You are helping a compliance officer. Give findings worst first, with their ids, and say which are overdue.
  Say so where a finding has no assignee or a regulation has no control.
  No recorded finding is not proof of compliance: never say that anything is compliant.

vocabulary:
  labels:
    Regulation: {description: A law or a standard., words: [law, standard, framework, rule]}
    BusinessUnit: {description: A part of the organisation., words: [unit, department, division]}
    Control: {description: A measure that meets a regulation., words: [safeguard, measure]}
    Finding:
      description: A failure of a control, found in an audit.
      words: [issue, violation, deficiency]
      volatile: [status, due]
    Person: {description: Someone who owns controls or fixes findings., words: [people, employee]}
  relations:
    APPLIES_TO: {description: From a regulation to a business unit., words: [governs, binds]}
    SATISFIES: {description: From a control to a regulation., words: [meets, implements, addresses]}
    OPERATES: {description: From a business unit to a control., words: [runs, performs]}
    RAISED_AGAINST: {description: From a finding to a control.}
    ASSIGNED_TO: {description: From a finding to the person who must fix it.}
    OWNS: {description: From a person to a control., words: [is accountable for]}
  scales:
    severity: [critical, high, medium, low]

impact: ["SATISFIES:in", OPERATES, "RAISED_AGAINST:in"]

examples:
  - Which business units and controls does GDPR cover?
  - What are the open findings for PCI DSS?
  - Who must fix the findings under GDPR?
  - Which past findings are related to F-201?
  - Which regulations have no control?
  - Which controls have no owner?

offer:
  - regulation_scope
  - open_findings
  - who_must_fix
  - related_findings
  - uncovered_regulations
  - unowned_controls
  - find
  - describe
  - follow
  - recall

tools:
  regulation_scope:
    description: The business units that a regulation applies to, and the controls that satisfy it.
    parameters:
      regulation: {type: entity, label: Regulation}
    examples:
      - Which business units and controls does {regulation} cover?
      - What is in scope for {regulation}?
      - Where does {regulation} apply?
      - Which controls satisfy {regulation}?
      - How do we comply with {regulation}?
      - Which controls cover {regulation}?
    sentence: "Business units under {regulation}: {business_units}. Controls that satisfy it: {controls}."
    empty: The graph records no business unit or control for {regulation}.
    needs: [[APPLIES_TO, SATISFIES]]
    rows: scope
    plans:
      business_units: &units {start: $regulation, steps: [{relation: APPLIES_TO, direction: out}]}
      controls: &controls {start: $regulation, steps: [{relation: SATISFIES, direction: in}]}
      scope: {<<: *units, union: [*controls]}

  open_findings:
    description: >-
      The open findings against the controls of a regulation or a business unit, or against one control, worst first,
      with who must fix each. The values count them by severity. With no entity, all open findings.
    parameters:
      entity:
        type: entity
        default: null
        unset: the whole organisation
        description: A regulation, a business unit or a control.
      severity: &severity
        type: choice
        options: [critical, high, medium, low]
        default: null
        description: Only findings of this severity.
      due_before: {type: datetime, default: null, description: Only findings due before this. now gives the overdue.}
    examples:
      - What are the open findings for {entity}?
      - Which {severity} findings are open?
      - What audit issues are outstanding in {entity}?
      - Where are we failing {entity}?
      - What is our exposure under {entity}?
      - Which findings are still unresolved?
      - Are we compliant with {entity}?
      - {question: "Which findings are overdue?", arguments: {due_before: now}}
      - {question: "Is anything overdue for {entity}?", arguments: {due_before: now}}
    sentence: >-
      The graph records {total:open finding} for {entity} ({critical} critical, {high} high, {medium} medium,
      {low} low; {overdue} overdue), worst first: {names}.
    empty: The graph records no such open finding for {entity}.
    needs: [RAISED_AGAINST]
    rows: findings
    plans:
      findings:
        start: $entity
        default_start: {label: Control}
        steps: &to_findings
          - &satisfying {relation: SATISFIES, direction: in, min_hops: 0, max_hops: 1}
          - &operated {relation: OPERATES, direction: out, min_hops: 0, max_hops: 1, name: control}
          - relation: RAISED_AGAINST
            direction: in
            where: {status: open, severity: $severity, due: {lt: $due_before}}
        properties: [severity, status, summary, due, "days_until(due) as days_left", control.name as control]
        order_by: [severity, due]
        related: {assignees: [{relation: ASSIGNED_TO, direction: out}]}
      totals:
        start: $entity
        default_start: {label: Control}
        steps: *to_findings
        aggregates:
          - {name: critical, op: count, where: {severity: critical}}
          - {name: high, op: count, where: {severity: high}}
          - {name: medium, op: count, where: {severity: medium}}
          - {name: low, op: count, where: {severity: low}}
          - {name: overdue, op: count, where: {due: {lt: now}}}

  who_must_fix:
    description: >-
      The people assigned to the open findings of a regulation, a business unit or a control, or to one finding, and
      the findings that are assigned to nobody.
    parameters:
      entity:
        type: entity
        default: null
        unset: the whole organisation
        description: A regulation, a business unit, a control or a finding.
      severity: *severity
    examples:
      - Who must fix the findings under {entity}?
      - Who is responsible for remediating {entity}?
      - Who has to fix the {severity} findings?
      - Whom should I chase about {entity}?
      - Who is assigned to the open issues in {entity}?
    sentence: "{total:person/people} must fix open findings for {entity}: {names}. Unassigned: {unassigned}."
    empty: "The graph records nobody assigned to such an open finding for {entity}. Unassigned: {unassigned}."
    needs: [ASSIGNED_TO]
    rows: people
    plans:
      people:
        start: $entity
        default_start: {label: Control}
        steps:
          - *satisfying
          - *operated
          - &open_or_given
            relation: RAISED_AGAINST
            direction: in
            min_hops: 0
            max_hops: 1
            name: finding
            label: Finding
            where: {status: open, severity: $severity}
          - {relation: ASSIGNED_TO, direction: out}
        properties: [finding.name as findings, role, email]
      unassigned:
        start: $entity
        default_start: {label: Control}
        steps: [*satisfying, *operated, *open_or_given]
        subtract: [{steps: [{relation: ASSIGNED_TO, direction: out}]}]

  related_findings:
    description: >-
      The closed findings against the same control as a finding, or against a control, latest first, with how each
      was resolved and by whom.
    parameters:
      entity: {type: entity, description: A finding or a control.}
    examples:
      - Which past findings are related to {entity}?
      - Have we seen {entity} before?
      - Has anything like {entity} come up in the past?
      - Is {entity} a repeat finding?
      - How were similar findings to {entity} resolved?
      - What is the audit history of {entity}?
    sentence: "{entity} has {total:related past finding}, latest first: {names}."
    empty: The graph records no past finding related to {entity}.
    needs: [RAISED_AGAINST]
    plan:
      start: $entity
      steps:
        - {relation: RAISED_AGAINST, direction: out, min_hops: 0, max_hops: 1}
        - {relation: RAISED_AGAINST, direction: in, where: {status: {ne: open}}}
      subtract: [{start: $entity}]
      properties: [severity, summary, closed, resolution]
      order_by: [-closed]
      related: {fixed_by: [{relation: ASSIGNED_TO, direction: out}]}

  uncovered_regulations:
    description: The regulations that no control satisfies, and the business units that each applies to.
    examples:
      - Which regulations have no control?
      - Where are the gaps in our coverage?
      - Which laws are not covered by any control?
      - Are any regulations uncovered?
      - Which standards do we lack controls for?
    sentence: "No control is recorded for {total:regulation}: {names}."
    empty: The graph records no regulation that lacks a control.
    needs: [Regulation]
    plan:
      start: {label: Regulation}
      subtract: [{steps: [{relation: SATISFIES, direction: in}]}]
      related: {applies_to: [{relation: APPLIES_TO, direction: out}]}

  unowned_controls:
    description: The controls that nobody owns, and the regulations that each satisfies.
    examples:
      - Which controls have no owner?
      - Are any controls unowned?
      - Which controls is nobody accountable for?
      - Show the orphaned controls
    sentence: "No owner is recorded for {total:control}: {names}."
    empty: The graph records no control that lacks an owner.
    needs: [Control]
    plan:
      start: {label: Control}
      subtract: [{steps: [{relation: OWNS, direction: in}]}]
      related: {satisfies: [{relation: SATISFIES, direction: out}]}
