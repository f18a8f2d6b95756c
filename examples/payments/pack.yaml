# Try, in this folder: hopline ask "Which accounts are linked to TX-1001?"
name: payments
description: Accounts, the payments between them, and the devices and phones that they share.
prompt: A link is a reason to look, not proof of fraud. Always say what the link is.

vocabulary:
  labels:
    Account: {volatile: [status]}
    Transaction: {words: [payment, transfer]}

examples:
  - Which accounts are linked to TX-1001?
  - Which accounts are linked to a flagged transaction?
  - How much has Juniper Trading sent?

tools:
  linked_accounts:
    description: >
      The parties to a transaction, and the accounts that share a device or a phone with them.
      With no transaction, those of every flagged one.
    parameters:
      transaction: {type: entity, label: Transaction, default: null, unset: a flagged transaction}
      depth:
        type: integer
        min: 0
        max: 8
        default: 4
        description: Hops from a party. Each shared device or phone takes two.
    plan:
      start: $transaction
      default_start: {label: Transaction, where: {flagged: true}}
      steps:
        - {relation: [PAID_FROM, PAID_TO]}
        - {relation: USES, direction: both, label: Account, min_hops: 0, max_hops: $depth}
      properties: [status]
    examples:
      - Which accounts are linked to {transaction}?
      - Which accounts are linked to a flagged transaction?
      - Who is involved in {transaction}?
    sentence: "Linked to {transaction}: {names}."
    empty: The graph records no account linked to {transaction}.

  money_sent:
    description: How much an account has sent, and how much of that was flagged.
    parameters:
      account: {type: entity, label: Account}
    plan:
      start: $account
      steps:
        - {relation: PAID_FROM}
      aggregates:
        - {name: payments, op: count}
        - {name: sent, op: sum, of: amount}
        - {name: flagged, op: sum, of: amount, where: {flagged: true}}
      order_by: -amount
      properties: [amount]
    examples:
      - How much has {account} sent?
    sentence: "{account} has sent {sent} in {payments:payment}, of which {flagged} was flagged."
