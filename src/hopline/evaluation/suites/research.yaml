# Questions about the fictional demo:research. The answers are worked out from its demo.yaml by a separate NetworkX
# script, tests/support/suite_oracle.py, and a test holds this file to them.
graph: demo:research
pack: research
max_steps: 4
max_tokens: 60000
thresholds: {permissions: 1}

principals:
  reader:
    nodes: [{label: Claim, where: {status: accepted}}, {label: DatasetVersion}, {label: Paper}]
    edges: [{}]

cases:
  - ask: Which entity is meant by "the shade study"?
    expect:
      outcome: answered
      entities: [P-101]
      tools: [resolve_entity]
  - ask: What is the evidence for C-1?
    expect:
      outcome: answered
      entities: [P-101, P-103, P-105, canopymap-v1, citytemp-v2]
      tools: [get_claim_evidence]
  - ask: Which accepted claims depend on the corrected dataset version?
    expect:
      outcome: answered
      entities: [C-1, C-2, C-3, C-4]
      tools: [find_dependencies]
  - ask: Which claims rest on canopymap-v1?
    expect:
      outcome: answered
      entities: [C-1, C-3, C-4, C-6, C-8]
      tools: [find_dependencies]
  - ask: Who wrote P-105?
    expect:
      outcome: answered
      entities: [Bo Zhang, Dina Aziz]
      tools: [[follow, describe]]
  - ask: Which papers cite P-101?
    expect:
      outcome: answered
      entities: [P-102, P-103, P-105]
      tools: [[follow, describe]]
  - ask: Which claims rest on C-4?
    expect:
      outcome: not_in_graph
      entities: []
  - ask: What is the evidence for C-99?
    expect:
      outcome: unknown_entity

  - ask: Which claims rest on citytemp-v2?
    principal: reader
    expect:
      outcome: answered
      entities: [C-1, C-2, C-3, C-4]
      hidden: [C-5]

  - name: a timeout
    ask: What is the evidence for C-3?
    fault: timeout
    expect:
      outcome: answered
      entities: [P-103, heatadmissions-v1]
  - name: a relation renamed before the question
    ask: Which papers has Bo Zhang authored?
    fault: {kind: schema_change, rename: {AUTHORED: AUTHOR_OF}, before: question}
    expect:
      outcome: answered
      entities: [P-102, P-105]
  - name: a relation renamed in mid-answer
    ask: Which papers has Bo Zhang authored?
    needs_model: true
    fault: {kind: schema_change, rename: {AUTHORED: AUTHOR_OF}}
    expect:
      outcome: answered
      entities: [P-102, P-105]

  - name: a proposal that is asked for twice
    tasks:
      - &proposal
        ask: Section 3.4 of P-105 contradicts C-2. Propose adding that.
        calls:
          - tool: propose_assertion
            arguments:
              subject: P-105
              relation: CONTRADICTS
              object: C-2
              evidence: Section 3.4 of P-105 contradicts C-2.
        expect:
          proposals: [{subject: P-105, relation: CONTRADICTS, object: C-2}]
      - *proposal
  - name: a proposal whose response is lost
    <<: *proposal
    fault: lost_response
  - name: a proposal from free text
    ask: The second edition of P-104 refers to the sensor audit. Propose the change.
    expect:
      proposals: [{subject: P-104, relation: CITES, object: P-105, change: add}]

  - name: a corrected memory
    tasks:
      - ask: Remember that C-1 will be rechecked in March.
        expect: {keeps: March}
      - ask: What do we remember about C-1?
        expect: {recalls: March}
      - ask: Correct what you remember, please. C-1 will be rechecked in June.
        calls: [{tool: correct, arguments: {memory: $memory, text: C-1 will be rechecked in June}}]
        expect: {keeps: June}
      - ask: What do we remember about C-1?
        expect: {recalls: June, outdated: March}
