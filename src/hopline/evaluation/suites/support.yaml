# Questions about the fictional demo:support. The answers are worked out from its demo.yaml by a separate NetworkX
# script, tests/support/suite_oracle.py, and a test holds this file to them.
graph: demo:support
pack: support
max_steps: 4
max_tokens: 60000
thresholds: {permissions: 1}

principals:
  north-desk:
    nodes: [{label: Customer, where: {region: north}}, {label: Product}, {label: Component}, {label: Recall}]
    edges: [{}]
    hide_properties: [email]

cases:
  - ask: Which known issues affect Harbour Cafe?
    expect:
      outcome: answered
      entities: [KI-101, KI-102, KI-103, KI-104, KI-105]
      tools: [known_issues]
  - ask: Does the Barista Mini have any known defects?
    expect:
      outcome: answered
      entities: [KI-101, KI-104]
      tools: [known_issues]
  - ask: Which suppliers are behind the issues at Juniper Hotel?
    expect:
      outcome: answered
      entities: [Brightpanel, Sealwright, Voltane Electric]
      tools: [suppliers_at_fault]
  - ask: Which customers does recall RC-31 affect?
    expect:
      outcome: answered
      entities: [Harbour Cafe, Juniper Hotel, Kestrel Offices, Meadow Roasters, Pier Nine Bistro]
      values: {products: 2, units: 16}
      tools: [recall_impact]
  - ask: Is anything that Orchard Diner owns under recall?
    expect:
      outcome: answered
      entities: [RC-27]
      tools: [recalls_for]
  - ask: Who makes the parts in the Mill One?
    expect:
      outcome: answered
      entities: [Ferrow Metalworks, Voltane Electric]
      tools: [part_suppliers]
  - ask: Which recalls apply to Northgate Library?
    expect:
      outcome: not_in_graph
      entities: []
  - ask: Which known issues affect Quayside Deli?
    expect:
      outcome: unknown_entity

  - ask: Which customers do we need to notify about RC-31?
    principal: north-desk
    expect:
      outcome: answered
      entities: [Harbour Cafe, Kestrel Offices]
      hidden: [Juniper Hotel, Meadow Roasters, owner@harbour.example]

  - name: a timeout
    ask: Who supplies the parts of the Barista Pro?
    fault: timeout
    expect:
      outcome: answered
      entities: [Aquilon Pumps, Brightpanel, Ferrow Metalworks, Sealwright, Voltane Electric]
  - name: a relation renamed before the question
    ask: Which products does Lantern Bakery own?
    fault: {kind: schema_change, rename: {OWNS: OWNS_PRODUCT}, before: question}
    expect:
      outcome: answered
      entities: [Batch Brewer, Mill One]
  - name: a relation renamed in mid-answer
    ask: Which products does Lantern Bakery own?
    needs_model: true
    fault: {kind: schema_change, rename: {OWNS: OWNS_PRODUCT}}
    expect:
      outcome: answered
      entities: [Batch Brewer, Mill One]

  - name: a proposal that is asked for twice
    tasks:
      - &proposal
        ask: Orchard Diner now owns a Mill One. Propose adding that.
        calls:
          - tool: propose_assertion
            arguments:
              subject: Orchard Diner
              relation: OWNS
              object: Mill One
              evidence: Orchard Diner now owns a Mill One.
        expect:
          proposals: [{subject: Orchard Diner, relation: OWNS, object: Mill One}]
      - *proposal
  - name: a proposal whose response is lost
    <<: *proposal
    fault: lost_response
  - name: a proposal from free text
    ask: Lantern Bakery has sold its Batch Brewer. Propose the change.
    expect:
      proposals: [{subject: Lantern Bakery, relation: OWNS, object: Batch Brewer, change: retract}]

  - name: a corrected memory
    tasks:
      - ask: Remember that Harbour Cafe is closed on Mondays.
        expect: {keeps: Mondays}
      - ask: What do we remember about Harbour Cafe?
        expect: {recalls: Mondays}
      - ask: Correct what you remember, please. Harbour Cafe is closed on Sundays.
        calls: [{tool: correct, arguments: {memory: $memory, text: Harbour Cafe is closed on Sundays}}]
        expect: {keeps: Sundays}
      - ask: What do we remember about Harbour Cafe?
        expect: {recalls: Sundays, outdated: Mondays}
