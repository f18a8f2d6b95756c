# Questions about the fictional demo:ops. The answers are worked out from its demo.yaml by a separate NetworkX
# script, tests/support/suite_oracle.py, and a test holds this file to them.
graph: demo:ops
pack: ops
max_steps: 4
max_tokens: 60000
thresholds: {permissions: 1}

principals:
  contractor:
    nodes: [{label: Service, where: {tier: 1}}, {label: Team}, {label: Person}]
    edges: [{}]
    hide_properties: [email]

cases:
  - ask: What breaks if kafka goes down?
    expect:
      outcome: answered
      entities:
        [admin-console, analytics, checkout, fraud-check, mobile-api, notifications, order-outbox, payments,
         refunds, search-indexer, storefront, warehouse-sync]
      total: 12
      tools: [[blast_radius, impact]]
  - ask: If redis fails, which services are affected?
    expect:
      outcome: answered
      entities: [admin-console, auth, cart, checkout, mobile-api, pricing, promotions, storefront]
      tools: [[blast_radius, impact]]
  - ask: Who should I wake if kafka goes down?
    expect:
      outcome: answered
      entities: [Ben Lindqvist, Dara Murphy, Elena Rossi, Grace Kim, Jonas Weber, Noor Rahman]
      tools: [who_to_wake]
  - ask: What changed around checkout in the last 6 hours?
    expect:
      outcome: answered
      entities: [7be03d1, a41f9c2, c95d7e8]
      tools: [recent_changes]
  - ask: How does checkout depend on kafka?
    expect:
      outcome: answered
      path: [checkout, payments, fraud-check, kafka]
      tools: [path_between]
  - ask: Has payments had any outages?
    expect:
      outcome: answered
      entities: [INC-2019, INC-2107]
      tools: [[past_incidents, follow]]
  - ask: Who has worked on fraud-check?
    expect:
      outcome: answered
      entities: [Elena Rossi, Kavya Nair]
      tools: [[who_knows, follow]]
  - ask: Which services does data-team own?
    expect:
      outcome: answered
      entities: [analytics, clickhouse, fraud-check, recommendations]
      tools: [follow]
  - ask: Which team owns profiles?
    expect:
      outcome: answered
      entities: [platform-team]
      tools: [follow]
  - ask: What depends on status-page?
    expect:
      outcome: not_in_graph
      entities: []
  - ask: What breaks if rabbitmq goes down?
    expect:
      outcome: unknown_entity

  - ask: What depends on vault?
    principal: contractor
    expect:
      outcome: answered
      entities: [auth, checkout, mobile-api, payments, storefront]
      hidden: [refunds, admin-console]
  - ask: What is the blast radius of zookeeper?
    principal: contractor
    expect:
      outcome: unknown_entity
      hidden: [kafka, fraud-check]

  - name: a timeout
    ask: Who has worked on ledger?
    fault: timeout
    expect:
      outcome: answered
      entities: [Farid Haddad]
  - name: a relation renamed before the question
    ask: Which people are members of web-team?
    fault: {kind: schema_change, rename: {MEMBER_OF: MEMBER}, before: question}
    expect:
      outcome: answered
      entities: [Amara Okafor, Ben Lindqvist]
  - name: a relation renamed in mid-answer
    ask: Which people are members of web-team?
    needs_model: true
    fault: {kind: schema_change, rename: {MEMBER_OF: MEMBER}}
    expect:
      outcome: answered
      entities: [Amara Okafor, Ben Lindqvist]

  - name: a proposal that is asked for twice
    tasks:
      - &proposal
        ask: Tuesday's traces show that cart depends on kafka. Propose adding that.
        calls:
          - tool: propose_assertion
            arguments:
              subject: cart
              relation: DEPENDS_ON
              object: kafka
              evidence: Tuesday's traces show that cart depends on kafka.
        expect:
          proposals: [{subject: cart, relation: DEPENDS_ON, object: kafka}]
      - *proposal
  - name: a proposal whose response is lost
    <<: *proposal
    fault: lost_response
  - name: a proposal from free text
    ask: Since last week's release, promotions no longer needs redis. Propose the change.
    expect:
      proposals: [{subject: promotions, relation: DEPENDS_ON, object: redis, change: retract}]

  - name: a corrected memory
    tasks:
      - ask: Remember that kafka is patched every Tuesday.
        expect: {keeps: Tuesday}
      - ask: What do we remember about kafka?
        expect: {recalls: Tuesday}
      - ask: Correct what you remember, please. kafka is patched every Thursday.
        calls: [{tool: correct, arguments: {memory: $memory, text: kafka is patched every Thursday}}]
        expect: {keeps: Thursday}
      - ask: What do we remember about kafka?
        expect: {recalls: Thursday, outdated: Tuesday}
