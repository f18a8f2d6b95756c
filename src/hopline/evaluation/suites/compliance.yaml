# Questions about the fictional demo:compliance. The answers are worked out from its demo.yaml by a separate NetworkX
# script, tests/support/suite_oracle.py, and a test holds this file to them.
graph: demo:compliance
pack: compliance
max_steps: 4
max_tokens: 60000
thresholds: {permissions: 1}

principals:
  external-auditor:
    nodes: [{label: Regulation}, {label: Control}, {label: Finding, where: {severity: {ne: critical}}}]
    edges: [{}]

cases:
  - ask: Which business units and controls does GDPR cover?
    expect:
      outcome: answered
      entities:
        [Card Services, Marketing, Retail Banking, access review, consent logging, data retention, encryption at
         rest, vendor review]
      tools: [regulation_scope]
  - ask: What are the open findings for PCI DSS?
    expect:
      outcome: answered
      entities: [F-201, F-202, F-205]
      values: {critical: 1, high: 2, overdue: 2}
      tools: [open_findings]
  - ask: Which findings are still open in Marketing?
    expect:
      outcome: answered
      entities: [F-204, F-210]
      tools: [open_findings]
  - ask: Who must fix the findings under GDPR?
    expect:
      outcome: answered
      entities: [Priya Raman, Ravi Menon, Sofia Marino]
      tools: [who_must_fix]
  - ask: Which past findings are related to F-201?
    expect:
      outcome: answered
      entities: [F-151, F-168]
      tools: [related_findings]
  - ask: Are there regulations that no control satisfies?
    expect:
      outcome: answered
      entities: [CCPA, DORA]
      tools: [[uncovered_regulations, follow]]
  - ask: Which controls have no owner?
    expect:
      outcome: answered
      entities: [vendor review]
      tools: [[unowned_controls, follow]]
  - ask: What are the open findings for DORA?
    expect:
      outcome: not_in_graph
      entities: []
  - ask: What is in scope for HIPAA?
    expect:
      outcome: unknown_entity

  - ask: What are the open findings for GDPR?
    principal: external-auditor
    expect:
      outcome: answered
      entities: [F-202, F-203, F-204, F-210]
      hidden: [F-201, Ravi Menon]

  - name: a timeout
    ask: What are the open findings for SOX?
    fault: timeout
    expect:
      outcome: answered
      entities: [F-201, F-205]
  - name: a relation renamed before the question
    ask: Which controls does Treasury operate?
    fault: {kind: schema_change, rename: {OPERATES: OPERATES_CONTROL}, before: question}
    expect:
      outcome: answered
      entities: [change approval, ledger reconciliation]
  - name: a relation renamed in mid-answer
    ask: Which controls does Treasury operate?
    needs_model: true
    fault: {kind: schema_change, rename: {OPERATES: OPERATES_CONTROL}}
    expect:
      outcome: answered
      entities: [change approval, ledger reconciliation]

  - name: a proposal that is asked for twice
    tasks:
      - &proposal
        ask: F-210 is now assigned to Sofia Marino. Propose adding that.
        calls:
          - tool: propose_assertion
            arguments:
              subject: F-210
              relation: ASSIGNED_TO
              object: Sofia Marino
              evidence: F-210 is now assigned to Sofia Marino.
        expect:
          proposals: [{subject: F-210, relation: ASSIGNED_TO, object: Sofia Marino}]
      - *proposal
  - name: a proposal whose response is lost
    <<: *proposal
    fault: lost_response
  - name: a proposal from free text
    ask: The auditors agree that change approval also meets DORA. Propose the change.
    expect:
      proposals: [{subject: change approval, relation: SATISFIES, object: DORA, change: add}]

  - name: a corrected memory
    tasks:
      - ask: Remember that F-202 is discussed every Monday.
        expect: {keeps: Monday}
      - ask: What do we remember about F-202?
        expect: {recalls: Monday}
      - ask: Correct what you remember, please. F-202 is discussed every Friday.
        calls: [{tool: correct, arguments: {memory: $memory, text: F-202 is discussed every Friday}}]
        expect: {keeps: Friday}
      - ask: What do we remember about F-202?
        expect: {recalls: Friday, outdated: Monday}
