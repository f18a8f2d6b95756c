# Questions about the fictional demo:accounts. The answers are worked out from its demo.yaml by a separate NetworkX
# script, tests/support/suite_oracle.py, and a test holds this file to them.
graph: demo:accounts
pack: accounts
max_steps: 4
max_tokens: 60000
thresholds: {permissions: 1}

principals:
  acme-support:
    nodes: [{where: {customer: acme}}, {label: Supplier}, {label: Topic}]
    edges: [{type: RAISED}, {type: ABOUT}, {type: SUPPLIES}, {type: PLACED, where: {confidential: false}}]
    hide_properties: [email]

cases:
  - ask: How healthy is Acme?
    expect:
      outcome: answered
      values: {open_tickets: 6, escalations_90d: 5, order_volume: 357600, order_volume_previous: 624800}
      tools: [get_account_health]
  - ask: Which tickets does Acme have open?
    expect:
      outcome: answered
      entities: [T-111, T-115, T-116, T-117, T-119, T-120]
      tools: [[open_tickets, follow]]
  - ask: Which accounts renew in the next 60 days?
    expect:
      outcome: answered
      entities: [Acme, Initech]
      tools: [[upcoming_renewals, follow]]
  - ask: Which customers are likely to churn?
    expect:
      outcome: answered
      entities: [Acme, Hooli, Initech]
      tools: [[at_risk_accounts, follow]]
  - ask: What themes run through our at-risk accounts?
    expect:
      outcome: answered
      entities: [damaged goods, invoice errors, late delivery, portal access]
      tools: [risk_themes]
  - ask: Which contacts work for Acme?
    expect:
      outcome: answered
      entities: [Rita Alvarez, Sam Whitlock]
      tools: [[follow, describe]]
  - ask: How healthy is Umbrella?
    expect:
      outcome: unknown_entity

  - ask: Which accounts are at risk?
    principal: acme-support
    expect:
      outcome: answered
      entities: [Acme]
      hidden: [Initech, Hooli, Jordan Blake]
  - ask: Which orders does Ironbark Fasteners supply?
    principal: acme-support
    expect:
      outcome: answered
      entities:
        [O-1004, O-1008, O-1010, O-1013, O-1021, O-1025, O-1032, O-1034, O-1035, O-1038, O-1039, O-1040, O-1041,
         O-1042, O-1043, O-1046, O-1047, O-1054]
      hidden: [Globex]

  - name: a timeout
    ask: Which tickets does Initech have open?
    fault: timeout
    expect:
      outcome: answered
      entities: [T-203, T-204, T-205]
  - name: a relation renamed before the question
    ask: Which accounts are managed by Mina Park?
    fault: {kind: schema_change, rename: {MANAGED_BY: MANAGED}, before: question}
    expect:
      outcome: answered
      entities: [Globex, Hooli, Vandelay]
  - name: a relation renamed in mid-answer
    ask: Which accounts are managed by Mina Park?
    needs_model: true
    fault: {kind: schema_change, rename: {MANAGED_BY: MANAGED}}
    expect:
      outcome: answered
      entities: [Globex, Hooli, Vandelay]

  - name: a proposal that is asked for twice
    tasks:
      - &proposal
        ask: T-101 is also about invoice errors. Propose adding that.
        calls:
          - tool: propose_assertion
            arguments:
              subject: T-101
              relation: ABOUT
              object: invoice errors
              evidence: T-101 is also about invoice errors.
        expect:
          proposals: [{subject: T-101, relation: ABOUT, object: invoice errors}]
      - *proposal
  - name: a proposal whose response is lost
    <<: *proposal
    fault: lost_response
  - name: a proposal from free text
    ask: Sam Whitlock has left Acme. Propose the change.
    expect:
      proposals: [{subject: Sam Whitlock, relation: WORKS_FOR, object: Acme, change: retract}]

  - name: a corrected memory
    tasks:
      - ask: Remember that Acme wants its review in March.
        expect: {keeps: March}
      - ask: What do we remember about Acme?
        expect: {recalls: March}
      - ask: Correct what you remember, please. Acme wants its review in June.
        calls: [{tool: correct, arguments: {memory: $memory, text: Acme wants its review in June}}]
        expect: {keeps: June}
      - ask: What do we remember about Acme?
        expect: {recalls: June, outdated: March}
