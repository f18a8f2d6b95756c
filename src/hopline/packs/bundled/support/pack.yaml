name: support
description: From a customer to the known issues in their products and the suppliers behind them, and back.
prompt: |
  You are helping a support agent. Say which product and part an issue is in, and give its workaround.
  A known issue in a customer's product is a possible cause of their problem, not a diagnosis.
  For a recall, give the number of customers first, then their names.

vocabulary:
  labels:
    Customer: {description: Someone who owns products., words: [client, buyer]}
    Product: {description: A model that is sold., words: [machine, model, device]}
    Component: {description: A part of a product or of another part., words: [part, assembly]}
    KnownIssue:
      description: A known fault in a component.
      words: [issue, defect, fault, bug, problem]
      volatile: [status]
    Supplier: {description: A maker of components., words: [vendor, manufacturer]}
    Recall: {description: A notice that a component must be replaced.}
  relations:
    OWNS: {description: From a customer to a product., words: [bought, has]}
    CONTAINS: {description: From a product or a component to its parts., words: [includes, is made of]}
    HAS_ISSUE: {description: From a component to a known issue.}
    TRACED_TO: {description: From a known issue to the supplier at fault., words: [blamed on]}
    SUPPLIES: {description: From a supplier to a component., words: [makes, provides]}
    RECALLS: {description: From a recall to a component.}
  scales:
    severity: [critical, high, medium, low]

impact: [OWNS, CONTAINS, "SUPPLIES:in"]

examples:
  - Which known issues affect Harbour Cafe?
  - Which suppliers are behind the issues at Juniper Hotel?
  - Which customers does recall RC-31 affect?
  - Is anything that Orchard Diner owns under recall?
  - Who supplies the parts of the Barista Pro?

offer: [known_issues, suppliers_at_fault, recall_impact, recalls_for, part_suppliers, find, describe, path, follow, recall]

tools:
  known_issues:
    description: >-
      The known issues in a customer's products, a product or a component, at any depth of parts, worst first, each
      with its workaround and the supplier at fault.
    parameters:
      entity: {type: entity, description: "A customer, a product or a component."}
      status: {type: choice, options: [open, fixed], default: null, description: Only issues with this status.}
    examples:
      - Which known issues affect {entity}?
      - What could be wrong with the equipment at {entity}?
      - Are there any defects in {entity}?
      - What is wrong with {entity}?
      - What problems might {entity} run into?
      - Is there a workaround for the faults of {entity}?
    sentence: "{entity} is exposed to {total:known issue}, worst first: {names}."
    empty: The graph records no such issue for {entity}.
    needs: [HAS_ISSUE]
    plan:
      start: $entity
      steps:
        - &owned {relation: OWNS, direction: out, min_hops: 0, max_hops: 1}
        - &parts {relation: CONTAINS, direction: out, min_hops: 0, max_hops: 8, name: component}
        - {relation: HAS_ISSUE, direction: out, where: {status: $status}}
      properties: [severity, status, summary, workaround]
      order_by: [severity]
      related: {suppliers: [{relation: TRACED_TO, direction: out}]}

  suppliers_at_fault:
    description: >-
      The suppliers that the known issues of a customer, a product or a component are traced to, each with the chain
      from product to component to issue.
    parameters:
      entity: {type: entity, description: "A customer, a product, a component or a known issue."}
    examples:
      - Which suppliers are behind the issues at {entity}?
      - Which supplier is responsible for the defects in {entity}?
      - Who is to blame for the faults of {entity}?
      - Which vendor should we escalate {entity} to?
      - Which supplier caused {entity}?
      - Which supplier should get the complaints of {entity}?
    sentence: "The issues of {entity} are traced to {total:supplier}: {names}."
    empty: The graph traces no issue of {entity} to a supplier.
    needs: [TRACED_TO]
    plan:
      start: $entity
      steps:
        - *owned
        - *parts
        - {relation: HAS_ISSUE, direction: out, min_hops: 0, max_hops: 1, name: issue}
        - {relation: TRACED_TO, direction: out}
      properties: [issue.name as issues, email]

  recall_impact:
    description: >-
      The customers who own a product that contains a recalled part, however deep inside it. It also takes a
      component, a product, a known issue or a supplier, to ask what a recall of that would affect.
    parameters:
      entity: {type: entity, description: "A recall, a component, a product, a known issue or a supplier."}
    examples:
      - Which customers does recall {entity} affect?
      - Who is affected if we recall {entity}?
      - Which customers do we need to notify about {entity}?
      - Which customers are exposed to {entity}?
      - How many units would a recall of {entity} cover?
      - Whose products contain {entity}?
      - Who is affected by {entity}?
      - Which customers must we tell about {entity}?
    sentence: "{entity} affects {total:customer}, who own {units:unit} of {products:product}: {names}."
    empty: The graph records no customer whom {entity} affects.
    needs: [OWNS]
    rows: customers
    plans:
      customers:
        start: $entity
        steps: &to_customers
          - {relation: [RECALLS, SUPPLIES], direction: out, min_hops: 0, max_hops: 1}
          - {relation: HAS_ISSUE, direction: in, min_hops: 0, max_hops: 1}
          - {relation: CONTAINS, direction: in, min_hops: 0, max_hops: 8, name: product}
          - {relation: OWNS, direction: in}
        properties: [product.name as products, email]
      totals:
        start: $entity
        steps: *to_customers
        aggregates:
          - {name: products, op: count, of: product}
          - {name: units, op: sum, of: edge.units}

  recalls_for:
    description: The recalls that cover any part of a customer's products, or of a product, newest first.
    parameters:
      entity: {type: entity, description: "A customer, a product or a component."}
    examples:
      - Is anything that {entity} owns under recall?
      - Which recalls apply to {entity}?
      - Has {entity} been recalled?
      - Is {entity} affected by a recall?
      - Are there any recall notices for {entity}?
    sentence: "The graph records {total:recall} for {entity}: {names}."
    empty: The graph records no recall for {entity}.
    needs: [RECALLS]
    plan:
      start: $entity
      steps: [*owned, *parts, {relation: RECALLS, direction: in}]
      properties: [summary, remedy, issued]
      order_by: [-issued]

  part_suppliers:
    description: The suppliers of every part of a product or a component, and which parts each one makes.
    parameters:
      entity: {type: entity, description: "A product, a component or a customer."}
    examples:
      - Who supplies the parts of {entity}?
      - Which vendors make the components in {entity}?
      - Who manufactures {entity}?
      - What is the supply chain of {entity}?
    sentence: "{entity} has parts from {total:supplier}: {names}."
    empty: The graph records no supplier for {entity}.
    needs: [SUPPLIES]
    plan:
      start: $entity
      steps: [*owned, *parts, {relation: SUPPLIES, direction: in}]
      properties: [component.name as parts]
