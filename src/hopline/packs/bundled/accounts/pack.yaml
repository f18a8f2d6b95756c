name: accounts
description: The health of customer accounts, computed from their tickets, orders and owners.
prompt: |
  You are helping an account manager prepare for a conversation with a customer.
  Every figure in a result is already computed over all of the account's records: quote it, and never add up the rows yourself.
  Cite tickets by their ids. Say what the figures show, and leave the prediction of churn to the reader.

vocabulary:
  labels:
    Account: {description: A customer., words: [customer, client, company], volatile: [renewal, risk]}
    Ticket: {description: A support request., words: [case, complaint, request], volatile: [status]}
    Order: {description: A purchase., words: [purchase], volatile: [status]}
    Contact: {description: Someone who works for an account.}
    Person: {description: An account manager., words: [manager, owner]}
    Team: {description: A desk that takes escalations., words: [desk]}
    Supplier: {description: A source of the goods in orders., words: [vendor]}
    Topic: {description: What tickets are about., words: [theme, subject]}
  relations:
    RAISED: {description: From an account to a ticket., words: [opened, filed]}
    ESCALATED_TO: {description: "From a ticket to a team, at the time `at`."}
    PLACED: {description: From an account to an order., words: [ordered, bought]}
    MANAGED_BY: {description: "From an account to its owner, from the date `since`.", words: [owned by]}
    ABOUT: {description: From a ticket to a topic.}
    SUPPLIES: {description: From a supplier to an order., words: [fulfils]}
    WORKS_FOR: {description: From a contact to an account.}

impact: [PLACED, "SUPPLIES:in"]

examples:
  - How healthy is Acme?
  - Which tickets does Acme have open?
  - Which accounts renew in the next 60 days?
  - Which accounts are at risk?
  - What themes run through our at-risk accounts?

offer:
  - get_account_health
  - open_tickets
  - upcoming_renewals
  - at_risk_accounts
  - risk_themes
  - clusters
  - find
  - describe
  - follow
  - recall

tools:
  get_account_health:
    description: >-
      An account's health in a few figures: open tickets, escalations, orders year on year, renewal and owner. The
      rows are its three latest escalated tickets, to cite.
    parameters:
      account: {type: entity, label: Account}
    limits: {depth: 2, nodes: 500, seconds: 2}
    examples:
      - How healthy is {account}?
      - How is {account} doing?
      - Is {account} likely to churn?
      - Should we be worried about {account}?
      - Brief me on {account} before the renewal
      - Give me the account health of {account}
      - Is {account} at risk?
      - How many escalations has {account} had?
      - How are things going with {account}?
    sentence: >-
      {account} has {open_tickets:open ticket} and had {escalations_90d:escalation} in 90 days. Its orders came to
      {order_volume} in the last year, against {order_volume_previous} the year before. Days to renewal: {days_to_renewal}.
      Owner: {owner}. Latest escalated: {names}.
    needs: [Account, [RAISED, PLACED]]
    rows: escalated
    plans:
      account:
        start: $account
        aggregates:
          - {name: renewal, op: min, of: renewal}
          - {name: days_to_renewal, op: min, of: days_until(renewal)}
      tickets:
        start: $account
        steps: [{relation: RAISED, direction: out}]
        aggregates:
          - {name: open_tickets, op: count, where: {status: open}}
          - {name: oldest_open_days, op: max, of: days_since(opened), where: {status: open}}
      escalations:
        start: $account
        steps:
          - {relation: RAISED, direction: out}
          - {relation: ESCALATED_TO, direction: out, edge_where: {at: {last: 90d}}}
        aggregates: [{name: escalations_90d, op: count, of: edge}]
      escalated:
        start: $account
        steps: [{relation: RAISED, direction: out, name: ticket}, {relation: ESCALATED_TO, direction: out}]
        group_by: ticket
        properties: [ticket.status as status]
        aggregates: [{name: last_escalated, op: max, of: edge.at}]
        order_by: [-last_escalated]
        limit: 3
      orders:
        start: $account
        steps: [{relation: PLACED, direction: out}]
        aggregates: [{name: order_volume, op: sum, of: amount, period: 1y, dated_by: placed}]
      owner:
        start: $account
        steps: [{relation: MANAGED_BY, direction: out}]
        order_by: [-edge.since]
        limit: 1
      ownership:
        start: $account
        steps: [{relation: MANAGED_BY, direction: out}]
        aggregates: [{name: days_since_owner_changed, op: min, of: days_since(edge.since)}]

  open_tickets:
    description: An account's open tickets, oldest first, and the teams that each was escalated to.
    parameters:
      account: {type: entity, label: Account}
    examples:
      - Which tickets does {account} have open?
      - What is {account} still waiting on?
      - What is still open for {account}?
      - Show the unresolved cases of {account}
      - What is the oldest open ticket for {account}?
    sentence: "{account} has {total:open ticket}, oldest first: {names}."
    empty: The graph records no open ticket for {account}.
    needs: [RAISED]
    plan:
      start: $account
      steps: [{relation: RAISED, direction: out, where: {status: open}}]
      properties: [status, subject, "days_since(opened) as days_open"]
      order_by: [opened]
      related: {escalated_to: [{relation: ESCALATED_TO, direction: out}]}

  upcoming_renewals:
    description: The accounts that are due to renew, soonest first, with their risk, value and owner.
    parameters:
      window: {type: duration, default: 90d, max: 5y, description: How far ahead to look.}
    examples:
      - Which accounts renew in the next {window}?
      - What renewals are coming up?
      - Whose contracts expire soon?
      - Which customers are up for renewal?
      - Which customers are due for renewal within {window}?
    sentence: "In the next {window}, renewal is due for {total:account}: {names}."
    empty: The graph records no renewal in the next {window}.
    needs: [Account]
    plan:
      start: {label: Account, where: {renewal: {next: $window}}}
      properties: &account_columns [renewal, "days_until(renewal) as days_left", risk, annual_value]
      order_by: [renewal]
      related: {owners: [{relation: MANAGED_BY, direction: out}]}

  at_risk_accounts:
    description: The accounts whose risk is marked high, the soonest to renew first.
    examples:
      - Which accounts are at risk?
      - Which customers might churn?
      - Who are we in danger of losing?
      - List the high-risk accounts
    sentence: "The risk is marked high for {total:account}: {names}."
    empty: The graph marks no account as high risk.
    needs: [Account]
    plan:
      start: &at_risk {label: Account, where: {risk: high}}
      properties: *account_columns
      order_by: [renewal]
      related: {owners: [{relation: MANAGED_BY, direction: out}]}

  risk_themes:
    description: What the tickets of high-risk accounts are about, with how many tickets and accounts raise each topic.
    examples:
      - What themes run through our at-risk accounts?
      - What are the at-risk customers complaining about?
      - What are the risky accounts unhappy about?
      - Which topics keep coming up among high-risk accounts?
      - What do the accounts at risk have in common?
    sentence: "The tickets of high-risk accounts are about {total:topic}, most common first: {names}."
    empty: The graph records no topic for the tickets of high-risk accounts.
    needs: [RAISED, ABOUT]
    plan:
      start: *at_risk
      steps:
        - {relation: RAISED, direction: out, name: ticket}
        - {relation: ABOUT, direction: out}
      group_by: end
      aggregates:
        - {name: tickets, op: count, of: ticket}
        - {name: accounts, op: count, of: start}
      order_by: [-tickets]
