# FICTIONAL. The customers of an invented wholesaler: no account, person, ticket or order here is real.
#
# Acme has 20 tickets and 60 orders. What belongs to one account has its key in `customer`; suppliers, topics, teams
# and staff are shared. Acme's and Globex's orders meet at Norrland Metals, and the edge from Acme to its order
# O-1060 is confidential. T-120 is open here, though the demo's helpdesk, asked live, calls it resolved.
details:
  live:
    "Ticket:T-120": {status: resolved}
nodes:
  Account:
    acme: {name: Acme, customer: acme, segment: enterprise, risk: high, renewal: today+47d, annual_value: 480000}
    globex: {name: Globex, customer: globex, segment: enterprise, risk: low, renewal: today+210d, annual_value: 350000}
    initech: {name: Initech, customer: initech, segment: mid-market, risk: high, renewal: today+25d, annual_value: 96000}
    hooli: {name: Hooli, customer: hooli, segment: mid-market, risk: high, renewal: today+88d, annual_value: 120000}
    vandelay: {name: Vandelay, customer: vandelay, segment: small, risk: low, renewal: today+300d, annual_value: 18000}
  Contact:
    Rita Alvarez: {customer: acme, role: Head of procurement, email: rita@acme.example}
    Sam Whitlock: {customer: acme, role: Plant manager, email: sam@acme.example}
    Tara Singh: {customer: globex, role: Buyer, email: tara@globex.example}
    Uwe Brandt: {customer: initech, role: Finance director, email: uwe@initech.example}
    Vera Lind: {customer: hooli, role: Operations lead, email: vera@hooli.example}
    Will Osei: {customer: vandelay, role: Owner, email: will@vandelay.example}
  Person:
    Jordan Blake: {role: Account manager}
    Mina Park: {role: Account manager}
  Team:
    logistics-desk: {}
    billing-desk: {}
    quality-desk: {}
  Supplier:
    norrland: {name: Norrland Metals, country: SE}
    vistula: {name: Vistula Plastics, country: PL}
    ironbark: {name: Ironbark Fasteners, country: US}
  Topic:
    late delivery: {}
    damaged goods: {}
    invoice errors: {}
    portal access: {}
  Ticket:
    T-101: {customer: acme, subject: Cannot sign in to the portal, status: resolved, priority: low, channel: phone, opened: today-340d, closed: today-333d}
    T-102: {customer: acme, subject: Invoice shows the wrong rate, status: resolved, priority: low, channel: portal, opened: today-310d, closed: today-305d}
    T-103: {customer: acme, subject: Shipment missed its delivery window, status: resolved, priority: normal, channel: portal, opened: today-284d, closed: today-279d}
    T-104: {customer: acme, subject: Pallet arrived crushed, status: resolved, priority: high, channel: portal, opened: today-251d, closed: today-246d}
    T-105: {customer: acme, subject: New buyer needs an account, status: resolved, priority: low, channel: email, opened: today-226d, closed: today-220d}
    T-106: {customer: acme, subject: No tracking update for five days, status: resolved, priority: normal, channel: email, opened: today-198d, closed: today-190d}
    T-107: {customer: acme, subject: Billed twice for one order, status: resolved, priority: low, channel: portal, opened: today-171d, closed: today-165d}
    T-108: {customer: acme, subject: Partial delivery stopped the line, status: resolved, priority: high, channel: email, opened: today-150d, closed: today-142d}
    T-109: {customer: acme, subject: Rust on a batch of sheet steel, status: resolved, priority: low, channel: email, opened: today-128d, closed: today-119d}
    T-110: {customer: acme, subject: Carrier went to the wrong dock, status: resolved, priority: low, channel: portal, opened: today-104d, closed: today-95d}
    T-111: {customer: acme, subject: Back order has no date, status: open, priority: high, channel: portal, opened: today-83d}
    T-112: {customer: acme, subject: Credit note never arrived, status: resolved, priority: low, channel: email, opened: today-71d, closed: today-63d}
    T-113: {customer: acme, subject: Threads stripped on delivered bolts, status: resolved, priority: high, channel: portal, opened: today-62d, closed: today-57d}
    T-114: {customer: acme, subject: Shipment missed its delivery window, status: resolved, priority: normal, channel: phone, opened: today-49d, closed: today-43d}
    T-115: {customer: acme, subject: No tracking update for five days, status: open, priority: high, channel: email, opened: today-41d}
    T-116: {customer: acme, subject: Pallet arrived crushed, status: open, priority: low, channel: portal, opened: today-30d}
    T-117: {customer: acme, subject: Partial delivery stopped the line, status: open, priority: high, channel: phone, opened: today-22d}
    T-118: {customer: acme, subject: Cannot sign in to the portal, status: resolved, priority: low, channel: email, opened: today-15d, closed: today-6d}
    T-119: {customer: acme, subject: Invoice shows the wrong rate, status: open, priority: low, channel: phone, opened: today-9d}
    T-120: {customer: acme, subject: Carrier went to the wrong dock, status: open, priority: high, channel: email, opened: today-4d}
    T-201: {customer: globex, subject: New buyer needs an account, status: resolved, priority: low, channel: portal, opened: today-120d, closed: today-111d}
    T-202: {customer: globex, subject: Cannot sign in to the portal, status: open, priority: low, channel: portal, opened: today-18d}
    T-203: {customer: initech, subject: Billed twice for one order, status: open, priority: high, channel: email, opened: today-66d}
    T-204: {customer: initech, subject: Credit note never arrived, status: open, priority: high, channel: phone, opened: today-35d}
    T-205: {customer: initech, subject: Invoice shows the wrong rate, status: open, priority: normal, channel: phone, opened: today-11d}
    T-206: {customer: initech, subject: New buyer needs an account, status: resolved, priority: normal, channel: phone, opened: today-140d, closed: today-132d}
    T-207: {customer: hooli, subject: Back order has no date, status: open, priority: high, channel: phone, opened: today-52d}
    T-208: {customer: hooli, subject: Shipment missed its delivery window, status: resolved, priority: low, channel: portal, opened: today-27d, closed: today-21d}
    T-209: {customer: hooli, subject: Rust on a batch of sheet steel, status: open, priority: low, channel: email, opened: today-6d}
  Order:
    O-1001: {customer: acme, item: sheet steel, quantity: 90, amount: 21400, currency: USD, status: delivered, placed: today-712d}
    O-1002: {customer: acme, item: aluminium bar, quantity: 50, amount: 9200, currency: USD, status: delivered, placed: today-710d}
    O-1003: {customer: acme, item: sheet steel, quantity: 380, amount: 11700, currency: USD, status: delivered, placed: today-681d}
    O-1004: {customer: acme, item: hex bolts, quantity: 250, amount: 5300, currency: USD, status: delivered, placed: today-674d}
    O-1005: {customer: acme, item: sheet steel, quantity: 150, amount: 23200, currency: USD, status: delivered, placed: today-666d}
    O-1006: {customer: acme, item: sheet steel, quantity: 180, amount: 21700, currency: USD, status: delivered, placed: today-664d}
    O-1007: {customer: acme, item: aluminium bar, quantity: 250, amount: 28200, currency: USD, status: delivered, placed: today-663d}
    O-1008: {customer: acme, item: hex bolts, quantity: 90, amount: 28900, currency: USD, status: delivered, placed: today-655d}
    O-1009: {customer: acme, item: copper pipe, quantity: 320, amount: 28700, currency: USD, status: delivered, placed: today-638d}
    O-1010: {customer: acme, item: rivets, quantity: 70, amount: 11300, currency: USD, status: delivered, placed: today-632d}
    O-1011: {customer: acme, item: sheet steel, quantity: 230, amount: 17500, currency: USD, status: delivered, placed: today-624d}
    O-1012: {customer: acme, item: copper pipe, quantity: 120, amount: 5100, currency: USD, status: delivered, placed: today-623d}
    O-1013: {customer: acme, item: hex bolts, quantity: 350, amount: 22500, currency: USD, status: delivered, placed: today-620d}
    O-1014: {customer: acme, item: sheet steel, quantity: 360, amount: 5300, currency: USD, status: delivered, placed: today-612d}
    O-1015: {customer: acme, item: aluminium bar, quantity: 210, amount: 8600, currency: USD, status: delivered, placed: today-603d}
    O-1016: {customer: acme, item: aluminium bar, quantity: 180, amount: 22700, currency: USD, status: delivered, placed: today-599d}
    O-1017: {customer: acme, item: sheet steel, quantity: 240, amount: 15400, currency: USD, status: delivered, placed: today-585d}
    O-1018: {customer: acme, item: aluminium bar, quantity: 360, amount: 29700, currency: USD, status: delivered, placed: today-584d}
    O-1019: {customer: acme, item: copper pipe, quantity: 160, amount: 13900, currency: USD, status: delivered, placed: today-549d}
    O-1020: {customer: acme, item: sheet steel, quantity: 270, amount: 15600, currency: USD, status: delivered, placed: today-545d}
    O-1021: {customer: acme, item: hex bolts, quantity: 350, amount: 29200, currency: USD, status: delivered, placed: today-544d}
    O-1022: {customer: acme, item: copper pipe, quantity: 30, amount: 5400, currency: USD, status: delivered, placed: today-530d}
    O-1023: {customer: acme, item: copper pipe, quantity: 320, amount: 17200, currency: USD, status: delivered, placed: today-528d}
    O-1024: {customer: acme, item: sheet steel, quantity: 400, amount: 21600, currency: USD, status: delivered, placed: today-523d}
    O-1025: {customer: acme, item: rivets, quantity: 240, amount: 22600, currency: USD, status: delivered, placed: today-517d}
    O-1026: {customer: acme, item: sheet steel, quantity: 160, amount: 9200, currency: USD, status: delivered, placed: today-508d}
    O-1027: {customer: acme, item: sheet steel, quantity: 320, amount: 14000, currency: USD, status: delivered, placed: today-454d}
    O-1028: {customer: acme, item: copper pipe, quantity: 150, amount: 28700, currency: USD, status: delivered, placed: today-447d}
    O-1029: {customer: acme, item: aluminium bar, quantity: 20, amount: 28500, currency: USD, status: delivered, placed: today-430d}
    O-1030: {customer: acme, item: aluminium bar, quantity: 240, amount: 8300, currency: USD, status: delivered, placed: today-417d}
    O-1031: {customer: acme, item: aluminium bar, quantity: 90, amount: 23800, currency: USD, status: delivered, placed: today-409d}
    O-1032: {customer: acme, item: hex bolts, quantity: 320, amount: 13100, currency: USD, status: delivered, placed: today-407d}
    O-1033: {customer: acme, item: copper pipe, quantity: 230, amount: 8400, currency: USD, status: delivered, placed: today-405d}
    O-1034: {customer: acme, item: rivets, quantity: 310, amount: 24500, currency: USD, status: delivered, placed: today-403d}
    O-1035: {customer: acme, item: hex bolts, quantity: 120, amount: 12700, currency: USD, status: delivered, placed: today-401d}
    O-1036: {customer: acme, item: sheet steel, quantity: 30, amount: 11700, currency: USD, status: delivered, placed: today-390d}
    O-1037: {customer: acme, item: aluminium bar, quantity: 310, amount: 11400, currency: USD, status: delivered, placed: today-351d}
    O-1038: {customer: acme, item: rivets, quantity: 240, amount: 11900, currency: USD, status: delivered, placed: today-345d}
    O-1039: {customer: acme, item: hex bolts, quantity: 30, amount: 4700, currency: USD, status: delivered, placed: today-334d}
    O-1040: {customer: acme, item: hex bolts, quantity: 350, amount: 11100, currency: USD, status: delivered, placed: today-315d}
    O-1041: {customer: acme, item: rivets, quantity: 140, amount: 14800, currency: USD, status: delivered, placed: today-298d}
    O-1042: {customer: acme, item: hex bolts, quantity: 180, amount: 14800, currency: USD, status: delivered, placed: today-257d}
    O-1043: {customer: acme, item: rivets, quantity: 340, amount: 16300, currency: USD, status: delivered, placed: today-255d}
    O-1044: {customer: acme, item: aluminium bar, quantity: 220, amount: 17200, currency: USD, status: delivered, placed: today-239d}
    O-1045: {customer: acme, item: aluminium bar, quantity: 280, amount: 10700, currency: USD, status: delivered, placed: today-231d}
    O-1046: {customer: acme, item: hex bolts, quantity: 240, amount: 27400, currency: USD, status: delivered, placed: today-206d}
    O-1047: {customer: acme, item: rivets, quantity: 340, amount: 10600, currency: USD, status: delivered, placed: today-203d}
    O-1048: {customer: acme, item: aluminium bar, quantity: 110, amount: 4900, currency: USD, status: delivered, placed: today-200d}
    O-1049: {customer: acme, item: copper pipe, quantity: 130, amount: 4200, currency: USD, status: delivered, placed: today-184d}
    O-1050: {customer: acme, item: sheet steel, quantity: 130, amount: 11200, currency: USD, status: delivered, placed: today-180d}
    O-1051: {customer: acme, item: copper pipe, quantity: 90, amount: 7100, currency: USD, status: delivered, placed: today-150d}
    O-1052: {customer: acme, item: copper pipe, quantity: 350, amount: 28700, currency: USD, status: delivered, placed: today-148d}
    O-1053: {customer: acme, item: sheet steel, quantity: 370, amount: 6900, currency: USD, status: delivered, placed: today-129d}
    O-1054: {customer: acme, item: hex bolts, quantity: 140, amount: 18100, currency: USD, status: delivered, placed: today-114d}
    O-1055: {customer: acme, item: sheet steel, quantity: 80, amount: 29900, currency: USD, status: delivered, placed: today-89d}
    O-1056: {customer: acme, item: copper pipe, quantity: 370, amount: 5400, currency: USD, status: delivered, placed: today-69d}
    O-1057: {customer: acme, item: sheet steel, quantity: 300, amount: 20600, currency: USD, status: delivered, placed: today-62d}
    O-1058: {customer: acme, item: aluminium bar, quantity: 340, amount: 14200, currency: USD, status: delivered, placed: today-44d}
    O-1059: {customer: acme, item: aluminium bar, quantity: 190, amount: 27100, currency: USD, status: delivered, placed: today-33d}
    O-1060: {customer: acme, item: aluminium bar, quantity: 360, amount: 28400, currency: USD, status: shipped, placed: today-14d}
    O-2001: {customer: globex, item: aluminium bar, quantity: 170, amount: 17200, currency: USD, status: delivered, placed: today-600d}
    O-2002: {customer: globex, item: nylon bushings, quantity: 300, amount: 11000, currency: USD, status: delivered, placed: today-450d}
    O-2003: {customer: globex, item: copper pipe, quantity: 90, amount: 24000, currency: USD, status: delivered, placed: today-300d}
    O-2004: {customer: globex, item: PVC conduit, quantity: 220, amount: 7700, currency: USD, status: delivered, placed: today-190d}
    O-2005: {customer: globex, item: aluminium bar, quantity: 170, amount: 25900, currency: USD, status: delivered, placed: today-80d}
    O-2006: {customer: globex, item: nylon bushings, quantity: 150, amount: 19500, currency: USD, status: shipped, placed: today-12d}
    O-3001: {customer: initech, item: nylon bushings, quantity: 110, amount: 11100, currency: USD, status: delivered, placed: today-640d}
    O-3002: {customer: initech, item: PVC conduit, quantity: 110, amount: 5200, currency: USD, status: delivered, placed: today-520d}
    O-3003: {customer: initech, item: nylon bushings, quantity: 310, amount: 4800, currency: USD, status: delivered, placed: today-400d}
    O-3004: {customer: initech, item: nylon bushings, quantity: 270, amount: 8200, currency: USD, status: delivered, placed: today-150d}
    O-4001: {customer: hooli, item: hex bolts, quantity: 160, amount: 4000, currency: USD, status: delivered, placed: today-500d}
    O-4002: {customer: hooli, item: rivets, quantity: 340, amount: 7100, currency: USD, status: delivered, placed: today-410d}
    O-4003: {customer: hooli, item: rivets, quantity: 280, amount: 4500, currency: USD, status: delivered, placed: today-260d}
    O-4004: {customer: hooli, item: rivets, quantity: 220, amount: 3100, currency: USD, status: delivered, placed: today-70d}
    O-5001: {customer: vandelay, item: PVC conduit, quantity: 30, amount: 6300, currency: USD, status: delivered, placed: today-40d}
edges:
  RAISED:
    acme:
      [T-101, T-102, T-103, T-104, T-105, T-106, T-107, T-108, T-109, T-110, T-111, T-112, T-113, T-114,
       T-115, T-116, T-117, T-118, T-119, T-120]
    globex: [T-201, T-202]
    initech: [T-203, T-204, T-205, T-206]
    hooli: [T-207, T-208, T-209]
  ESCALATED_TO:
    T-104: {quality-desk: {at: today-248d}}
    T-108: {logistics-desk: {at: today-146d}}
    T-111: {logistics-desk: {at: today-79d}}
    T-113: {quality-desk: {at: today-58d}}
    T-115: {logistics-desk: {at: today-37d}}
    T-117: {logistics-desk: {at: today-19d}}
    T-120: {logistics-desk: {at: today-2d}}
    T-203: {billing-desk: {at: today-60d}}
    T-204: {billing-desk: {at: today-31d}}
    T-207: {logistics-desk: {at: today-45d}}
  ABOUT:
    T-101: [portal access]
    T-102: [invoice errors]
    T-103: [late delivery]
    T-104: [damaged goods]
    T-105: [portal access]
    T-106: [late delivery]
    T-107: [invoice errors]
    T-108: [late delivery]
    T-109: [damaged goods]
    T-110: [late delivery]
    T-111: [late delivery]
    T-112: [invoice errors]
    T-113: [damaged goods]
    T-114: [late delivery]
    T-115: [late delivery]
    T-116: [damaged goods]
    T-117: [late delivery]
    T-118: [portal access]
    T-119: [invoice errors]
    T-120: [late delivery]
    T-201: [portal access]
    T-202: [portal access]
    T-203: [invoice errors]
    T-204: [invoice errors]
    T-205: [invoice errors]
    T-206: [portal access]
    T-207: [late delivery]
    T-208: [late delivery]
    T-209: [damaged goods]
  PLACED:
    acme:
      O-1001: {confidential: false}
      O-1002: {confidential: false}
      O-1003: {confidential: false}
      O-1004: {confidential: false}
      O-1005: {confidential: false}
      O-1006: {confidential: false}
      O-1007: {confidential: false}
      O-1008: {confidential: false}
      O-1009: {confidential: false}
      O-1010: {confidential: false}
      O-1011: {confidential: false}
      O-1012: {confidential: false}
      O-1013: {confidential: false}
      O-1014: {confidential: false}
      O-1015: {confidential: false}
      O-1016: {confidential: false}
      O-1017: {confidential: false}
      O-1018: {confidential: false}
      O-1019: {confidential: false}
      O-1020: {confidential: false}
      O-1021: {confidential: false}
      O-1022: {confidential: false}
      O-1023: {confidential: false}
      O-1024: {confidential: false}
      O-1025: {confidential: false}
      O-1026: {confidential: false}
      O-1027: {confidential: false}
      O-1028: {confidential: false}
      O-1029: {confidential: false}
      O-1030: {confidential: false}
      O-1031: {confidential: false}
      O-1032: {confidential: false}
      O-1033: {confidential: false}
      O-1034: {confidential: false}
      O-1035: {confidential: false}
      O-1036: {confidential: false}
      O-1037: {confidential: false}
      O-1038: {confidential: false}
      O-1039: {confidential: false}
      O-1040: {confidential: false}
      O-1041: {confidential: false}
      O-1042: {confidential: false}
      O-1043: {confidential: false}
      O-1044: {confidential: false}
      O-1045: {confidential: false}
      O-1046: {confidential: false}
      O-1047: {confidential: false}
      O-1048: {confidential: false}
      O-1049: {confidential: false}
      O-1050: {confidential: false}
      O-1051: {confidential: false}
      O-1052: {confidential: false}
      O-1053: {confidential: false}
      O-1054: {confidential: false}
      O-1055: {confidential: false}
      O-1056: {confidential: false}
      O-1057: {confidential: false}
      O-1058: {confidential: false}
      O-1059: {confidential: false}
      O-1060: {confidential: true}
    globex:
      O-2001: {confidential: false}
      O-2002: {confidential: false}
      O-2003: {confidential: false}
      O-2004: {confidential: false}
      O-2005: {confidential: false}
      O-2006: {confidential: false}
    initech:
      O-3001: {confidential: false}
      O-3002: {confidential: false}
      O-3003: {confidential: false}
      O-3004: {confidential: false}
    hooli:
      O-4001: {confidential: false}
      O-4002: {confidential: false}
      O-4003: {confidential: false}
      O-4004: {confidential: false}
    vandelay:
      O-5001: {confidential: false}
  SUPPLIES:
    norrland:
      [O-1001, O-1002, O-1003, O-1005, O-1006, O-1007, O-1009, O-1011, O-1012, O-1014, O-1015, O-1016,
       O-1017, O-1018, O-1019, O-1020, O-1022, O-1023, O-1024, O-1026, O-1027, O-1028, O-1029, O-1030,
       O-1031, O-1033, O-1036, O-1037, O-1044, O-1045, O-1048, O-1049, O-1050, O-1051, O-1052, O-1053,
       O-1055, O-1056, O-1057, O-1058, O-1059, O-1060, O-2001, O-2003, O-2005]
    vistula: [O-2002, O-2004, O-2006, O-3001, O-3002, O-3003, O-3004, O-5001]
    ironbark:
      [O-1004, O-1008, O-1010, O-1013, O-1021, O-1025, O-1032, O-1034, O-1035, O-1038, O-1039, O-1040,
       O-1041, O-1042, O-1043, O-1046, O-1047, O-1054, O-4001, O-4002, O-4003, O-4004]
  MANAGED_BY:
    acme: {Jordan Blake: {since: today-38d}}
    globex: {Mina Park: {since: today-900d}}
    initech: {Jordan Blake: {since: today-120d}}
    hooli: {Mina Park: {since: today-400d}}
    vandelay: {Mina Park: {since: today-65d}}
  WORKS_FOR:
    Rita Alvarez: [acme]
    Sam Whitlock: [acme]
    Tara Singh: [globex]
    Uwe Brandt: [initech]
    Vera Lind: [hooli]
    Will Osei: [vandelay]
