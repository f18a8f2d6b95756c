# FICTIONAL. The estate of an invented online shop: no service, person, change or incident here is real.
#
# Nobody on the checkout team thinks that they use kafka, but checkout needs payments, which needs
# fraud-check, which reads from it. The data team, who own fraud-check, have nobody on call.
nodes:
  Service:
    storefront: {tier: 1, kind: frontend, description: The web shop}
    mobile-api: {tier: 1, kind: api, description: Backend for the iOS and Android apps}
    admin-console: {tier: 3, kind: frontend, description: Back office for support staff}
    checkout: {tier: 1, kind: api, description: Turns a cart into a paid order}
    cart: {tier: 1, kind: api, description: Holds each shopper's basket}
    orders: {tier: 1, kind: api, description: The record of every order}
    order-outbox: {tier: 2, kind: worker, description: Publishes order events}
    pricing: {tier: 1, kind: api, description: Prices a basket}
    promotions: {tier: 2, kind: api, description: Coupons and campaigns}
    tax: {tier: 2, kind: api, description: Sales tax and VAT}
    payments: {tier: 1, kind: api, description: Authorises and captures card payments}
    card-gateway: {tier: 1, kind: external, description: The card processor}
    ledger: {tier: 2, kind: api, description: Double-entry books}
    refunds: {tier: 2, kind: api, description: Returns money to shoppers}
    invoicing: {tier: 3, kind: worker, description: Renders and files invoices}
    fraud-check: {tier: 2, kind: api, description: Scores each payment against recent activity}
    recommendations: {tier: 3, kind: api, description: Suggests products}
    analytics: {tier: 3, kind: worker, description: Loads events into the warehouse}
    clickhouse: {tier: 3, kind: database, description: The analytics warehouse}
    catalog: {tier: 1, kind: api, description: Products and their details}
    search: {tier: 2, kind: api, description: Product search}
    search-indexer: {tier: 3, kind: worker, description: Keeps the search index current}
    elasticsearch: {tier: 2, kind: database, description: The search index}
    reviews: {tier: 3, kind: api, description: Ratings and reviews}
    image-resizer: {tier: 3, kind: api, description: Product images in every size}
    inventory: {tier: 1, kind: api, description: Stock levels and reservations}
    shipping: {tier: 2, kind: api, description: Rates and labels}
    warehouse-sync: {tier: 2, kind: worker, description: Sends paid orders to be picked}
    notifications: {tier: 2, kind: worker, description: Order emails and push messages}
    email-relay: {tier: 3, kind: external, description: Outbound mail}
    auth: {tier: 1, kind: api, description: Sign-in and sessions}
    profiles: {tier: 2, kind: api, description: Addresses and preferences}
    kafka: {tier: 2, kind: queue, description: The event bus}
    zookeeper: {tier: 3, kind: database, description: Coordinates the event bus}
    orders-postgres: {tier: 1, kind: database, description: Orders and stock}
    payments-postgres: {tier: 1, kind: database, description: Payments and the ledger}
    catalog-postgres: {tier: 1, kind: database, description: Products and reviews}
    users-postgres: {tier: 1, kind: database, description: Accounts and profiles}
    redis: {tier: 1, kind: cache, description: Carts and sessions}
    vault: {tier: 1, kind: platform, description: Secrets and signing keys}
    object-store: {tier: 2, kind: storage, description: Images and documents}
    status-page: {tier: 3, kind: frontend, description: Hosted apart from everything else on purpose}
  Team:
    web-team: {channel: "#web"}
    checkout-team: {channel: "#checkout"}
    payments-team: {channel: "#payments"}
    discovery-team: {channel: "#discovery"}
    fulfilment-team: {channel: "#fulfilment"}
    data-team: {channel: "#data"}
    platform-team: {channel: "#platform"}
  Person:
    Amara Okafor: {email: amara@shop.example}
    Ben Lindqvist: {email: ben@shop.example}
    Chen Wei: {email: chen@shop.example}
    Dara Murphy: {email: dara@shop.example}
    Elena Rossi: {email: elena@shop.example}
    Farid Haddad: {email: farid@shop.example}
    Grace Kim: {email: grace@shop.example}
    Hugo Almeida: {email: hugo@shop.example}
    Ines Duarte: {email: ines@shop.example}
    Jonas Weber: {email: jonas@shop.example}
    Kavya Nair: {email: kavya@shop.example}
    Leo Novak: {email: leo@shop.example}
    Maya Cohen: {email: maya@shop.example}
    Noor Rahman: {email: noor@shop.example}
    Oscar Tanaka: {email: oscar@shop.example}
  Change:
    a41f9c2: {sha: a41f9c2, at: now-40m, author: Maya Cohen, summary: Lower the broker's connection limit}
    7be03d1: {sha: 7be03d1, at: now-2h, author: Kavya Nair, summary: Read velocity features from the stream}
    c95d7e8: {sha: c95d7e8, at: now-5h, author: Chen Wei, summary: Retry a declined authorisation once}
    f02a6b4: {sha: f02a6b4, at: now-9h, author: Amara Okafor, summary: New banner on the home page}
    3d8e1aa: {sha: 3d8e1aa, at: now-20h, author: Noor Rahman, summary: Evict keys by least frequent use}
    9e6c4f0: {sha: 9e6c4f0, at: now-30h, author: Grace Kim, summary: Add synonyms to the index}
    5ac7b39: {sha: 5ac7b39, at: now-2d, author: Elena Rossi, summary: Upgrade the card processor's client}
    e17b58d: {sha: e17b58d, at: now-3d, author: Dara Murphy, summary: Round discounts per line}
    b6d20c7: {sha: b6d20c7, at: now-5d, author: Ines Duarte, summary: Release reservations after 15 minutes}
    28f4e9b: {sha: 28f4e9b, at: now-9d, author: Oscar Tanaka, summary: Rotate the signing keys}
    d03c81e: {sha: d03c81e, at: now-16d, author: Noor Rahman, summary: Move to PostgreSQL 17}
  Incident:
    INC-2107: {at: now-6d, severity: 2, minutes: 35, summary: Consumer lag made fraud scoring time out}
    INC-2088: {at: now-19d, severity: 3, minutes: 90, summary: Search returned stale results}
    INC-2051: {at: now-41d, severity: 1, minutes: 52, summary: Redis ran out of memory and dropped carts}
    INC-2019: {at: now-74d, severity: 1, minutes: 28, summary: The card processor rejected every request}
    INC-1984: {at: now-118d, severity: 2, minutes: 140, summary: A full disk on a broker stalled order events}
    INC-1930: {at: now-203d, severity: 1, minutes: 17, summary: An expired certificate locked everyone out}
edges:
  # The weight is the call's typical latency in milliseconds.
  DEPENDS_ON:
    storefront:
      checkout: {kind: http, weight: 20}
      cart: {kind: http, weight: 8}
      catalog: {kind: http, weight: 10}
      search: {kind: http, weight: 25}
      recommendations: {kind: http, weight: 40}
      reviews: {kind: http, weight: 15}
      image-resizer: {kind: http, weight: 30}
      auth: {kind: http, weight: 6}
    mobile-api:
      checkout: {kind: grpc, weight: 15}
      cart: {kind: grpc, weight: 5}
      catalog: {kind: grpc, weight: 7}
      search: {kind: grpc, weight: 20}
      profiles: {kind: grpc, weight: 6}
      auth: {kind: grpc, weight: 4}
    admin-console:
      orders: {kind: http, weight: 18}
      refunds: {kind: http, weight: 22}
      auth: {kind: http, weight: 6}
    checkout:
      cart: {kind: grpc, weight: 4}
      pricing: {kind: grpc, weight: 9}
      payments: {kind: grpc, weight: 35}
      orders: {kind: grpc, weight: 12}
      shipping: {kind: grpc, weight: 28}
    cart:
      redis: {kind: cache, weight: 1}
      catalog: {kind: grpc, weight: 7}
    pricing:
      promotions: {kind: grpc, weight: 5}
      tax: {kind: grpc, weight: 11}
      catalog: {kind: grpc, weight: 7}
    promotions:
      redis: {kind: cache, weight: 1}
    orders:
      orders-postgres: {kind: sql, weight: 3}
      inventory: {kind: grpc, weight: 8}
    order-outbox:
      orders-postgres: {kind: sql, weight: 3}
      kafka: {kind: queue, weight: 5}
    payments:
      fraud-check: {kind: grpc, weight: 45}
      card-gateway: {kind: http, weight: 320}
      ledger: {kind: grpc, weight: 9}
      payments-postgres: {kind: sql, weight: 3}
      vault: {kind: http, weight: 4}
    ledger:
      payments-postgres: {kind: sql, weight: 3}
    refunds:
      payments: {kind: grpc, weight: 35}
      orders: {kind: grpc, weight: 12}
    invoicing:
      ledger: {kind: grpc, weight: 9}
      object-store: {kind: http, weight: 25}
    fraud-check:
      kafka: {kind: queue, weight: 5}
      profiles: {kind: grpc, weight: 6}
    recommendations:
      catalog: {kind: grpc, weight: 7}
      clickhouse: {kind: sql, weight: 30}
    analytics:
      kafka: {kind: queue, weight: 5}
      clickhouse: {kind: sql, weight: 30}
    catalog:
      catalog-postgres: {kind: sql, weight: 3}
    search:
      elasticsearch: {kind: http, weight: 14}
    search-indexer:
      kafka: {kind: queue, weight: 5}
      elasticsearch: {kind: http, weight: 14}
      catalog: {kind: grpc, weight: 7}
    reviews:
      catalog-postgres: {kind: sql, weight: 3}
    image-resizer:
      object-store: {kind: http, weight: 25}
    inventory:
      orders-postgres: {kind: sql, weight: 3}
    shipping:
      inventory: {kind: grpc, weight: 8}
      profiles: {kind: grpc, weight: 6}
    warehouse-sync:
      kafka: {kind: queue, weight: 5}
      inventory: {kind: grpc, weight: 8}
    notifications:
      kafka: {kind: queue, weight: 5}
      email-relay: {kind: smtp, weight: 200}
      profiles: {kind: grpc, weight: 6}
    auth:
      users-postgres: {kind: sql, weight: 3}
      redis: {kind: cache, weight: 1}
      vault: {kind: http, weight: 4}
    profiles:
      users-postgres: {kind: sql, weight: 3}
    kafka:
      zookeeper: {kind: tcp, weight: 2}
  OWNS:
    web-team: [storefront, mobile-api, admin-console, image-resizer]
    checkout-team: [checkout, cart, orders, order-outbox, pricing, promotions, tax]
    payments-team: [payments, card-gateway, ledger, refunds, invoicing, payments-postgres]
    discovery-team: [catalog, search, search-indexer, elasticsearch, reviews, catalog-postgres]
    fulfilment-team: [inventory, shipping, warehouse-sync, notifications]
    data-team: [fraud-check, recommendations, analytics, clickhouse]
    platform-team:
      [auth, profiles, kafka, zookeeper, orders-postgres, users-postgres, redis, vault, object-store, status-page]
  MEMBER_OF:
    Amara Okafor: [web-team]
    Ben Lindqvist: [web-team]
    Chen Wei: [checkout-team]
    Dara Murphy: [checkout-team]
    Elena Rossi: [payments-team]
    Farid Haddad: [payments-team]
    Grace Kim: [discovery-team]
    Hugo Almeida: [discovery-team]
    Ines Duarte: [fulfilment-team]
    Jonas Weber: [fulfilment-team]
    Kavya Nair: [data-team]
    Leo Novak: [data-team]
    Maya Cohen: [platform-team]
    Noor Rahman: [platform-team]
    Oscar Tanaka: [platform-team]
  ONCALL_FOR:
    Amara Okafor: {web-team: {from: now-9d, to: now-2d}}
    Ben Lindqvist: {web-team: {from: now-2d, to: now+5d}}
    Chen Wei: {checkout-team: {from: now+4d, to: now+11d}}
    Dara Murphy: {checkout-team: {from: now-3d, to: now+4d}}
    Elena Rossi: {payments-team: {from: now-1d, to: now+6d}}
    Farid Haddad: {payments-team: {from: now-8d, to: now-1d}}
    Grace Kim: {discovery-team: {from: now-4d, to: now+3d}}
    Hugo Almeida: {discovery-team: {from: now+3d, to: now+10d}}
    Ines Duarte: {fulfilment-team: {from: now-12d, to: now-5d}}
    Jonas Weber: {fulfilment-team: {from: now-5d, to: now+2d}}
    Kavya Nair: {data-team: {from: now-7d, to: now-6h}}
    Leo Novak: {data-team: {from: now+2d, to: now+9d}}
    Maya Cohen: {platform-team: {from: now-11d, to: now-4d}}
    Noor Rahman: {platform-team: {from: now-4d, to: now+3d}}
    Oscar Tanaka: {platform-team: {from: now+3d, to: now+10d}}
  WORKED_ON:
    Amara Okafor: {storefront: {commits: 412}, image-resizer: {commits: 58}, admin-console: {commits: 31}}
    Ben Lindqvist: {mobile-api: {commits: 287}, storefront: {commits: 96}, cart: {commits: 12}}
    Chen Wei: {checkout: {commits: 341}, cart: {commits: 120}, orders: {commits: 88}, payments: {commits: 19}}
    Dara Murphy: {pricing: {commits: 203}, promotions: {commits: 150}, tax: {commits: 44}, checkout: {commits: 77}}
    Elena Rossi: {payments: {commits: 389}, refunds: {commits: 102}, fraud-check: {commits: 23}}
    Farid Haddad: {ledger: {commits: 264}, invoicing: {commits: 91}, payments: {commits: 140}}
    Grace Kim: {search: {commits: 198}, search-indexer: {commits: 131}, elasticsearch: {commits: 40}}
    Hugo Almeida: {catalog: {commits: 276}, reviews: {commits: 83}}
    Ines Duarte: {inventory: {commits: 230}, warehouse-sync: {commits: 117}, orders: {commits: 35}}
    Jonas Weber: {shipping: {commits: 185}, notifications: {commits: 109}}
    Kavya Nair: {fraud-check: {commits: 214}, analytics: {commits: 67}, kafka: {commits: 9}}
    Leo Novak: {recommendations: {commits: 172}, analytics: {commits: 125}, clickhouse: {commits: 28}}
    Maya Cohen: {kafka: {commits: 143}, zookeeper: {commits: 26}, order-outbox: {commits: 54}}
    Noor Rahman: {redis: {commits: 61}, orders-postgres: {commits: 48}, kafka: {commits: 37}}
    Oscar Tanaka: {auth: {commits: 255}, profiles: {commits: 112}, vault: {commits: 73}}
  TOUCHED:
    a41f9c2: [kafka]
    7be03d1: [fraud-check]
    c95d7e8: [checkout, payments]
    f02a6b4: [storefront]
    3d8e1aa: [redis]
    9e6c4f0: [search, search-indexer]
    5ac7b39: [payments]
    e17b58d: [pricing, promotions]
    b6d20c7: [inventory]
    28f4e9b: [auth, vault]
    d03c81e: [orders-postgres]
  AFFECTED:
    INC-2107: [kafka, fraud-check, payments, checkout]
    INC-2088: [search, search-indexer]
    INC-2051: [redis, cart, checkout, storefront]
    INC-2019: [card-gateway, payments, checkout]
    INC-1984: [kafka, order-outbox, warehouse-sync, notifications]
    INC-1930: [vault, auth, storefront, mobile-api]
