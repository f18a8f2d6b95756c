# FICTIONAL. An invented maker of coffee equipment: no customer, product, supplier or recall here is real.
#
# The recalled thermal fuse is in no product's own parts list. It sits inside the heating element, which sits
# inside two kinds of boiler.
nodes:
  Customer:
    Harbour Cafe: {region: north, plan: premium, email: owner@harbour.example}
    Juniper Hotel: {region: south, plan: premium, email: facilities@juniper.example}
    Kestrel Offices: {region: north, plan: standard, email: office@kestrel.example}
    Lantern Bakery: {region: east, plan: standard, email: hello@lantern.example}
    Meadow Roasters: {region: west, plan: premium, email: crew@meadow.example}
    Northgate Library: {region: north, plan: basic, email: desk@northgate.example}
    Orchard Diner: {region: east, plan: basic, email: kitchen@orchard.example}
    Pier Nine Bistro: {region: south, plan: standard, email: manager@piernine.example}
  Product:
    Barista Pro: {category: espresso machine, released: 2023}
    Barista Mini: {category: espresso machine, released: 2024}
    Batch Brewer: {category: filter brewer, released: 2022}
    Mill One: {category: grinder, released: 2023}
    Cold Tower: {category: cold brewer, released: 2025}
  Component:
    dual boiler: {part: B-200}
    compact boiler: {part: B-100}
    heating element: {part: H-14}
    thermal fuse: {part: F-216}
    rotary pump: {part: P-9}
    vibration pump: {part: P-4}
    pump seal: {part: S-31}
    control board: {part: C-77}
    touch display: {part: D-5}
    warming plate: {part: W-2}
    burr set: {part: G-64}
    grinder motor: {part: M-12}
    glass carafe: {part: J-3}
  KnownIssue:
    KI-101: {summary: Fuse fails to trip when the boiler runs dry, severity: critical, status: open, workaround: Switch off when not in use}
    KI-102: {summary: Seal hardens and leaks after a year, severity: medium, status: open, workaround: Fit seal kit S-31b}
    KI-103: {summary: Display freezes in steam, severity: low, status: open, workaround: Hold the power button for ten seconds}
    KI-104: {summary: Board loses its settings in a power cut, severity: medium, status: fixed, workaround: Update to firmware 2.4}
    KI-105: {summary: Motor overheats in long runs, severity: high, status: open, workaround: Rest it after each kilogram}
  Supplier:
    Voltane Electric: {country: DE, email: quality@voltane.example}
    Ferrow Metalworks: {country: IT, email: quality@ferrow.example}
    Aquilon Pumps: {country: IT, email: quality@aquilon.example}
    Sealwright: {country: GB, email: quality@sealwright.example}
    Brightpanel: {country: TW, email: quality@brightpanel.example}
    Clearform Glass: {country: CZ, email: quality@clearform.example}
  Recall:
    RC-31: {summary: Thermal fuses that may not trip, issued: today-4d, remedy: Replace the heating element on site}
    RC-27: {summary: Carafes that crack when cold, issued: today-160d, remedy: Send a new carafe}
edges:
  OWNS:
    Harbour Cafe: {Barista Pro: {units: 2, since: today-410d}, Mill One: {units: 2, since: today-410d}}
    Juniper Hotel: {Barista Pro: {units: 3, since: today-280d}, Batch Brewer: {units: 6, since: today-700d}}
    Kestrel Offices: {Barista Mini: {units: 8, since: today-150d}}
    Lantern Bakery: {Batch Brewer: {units: 1, since: today-520d}, Mill One: {units: 1, since: today-90d}}
    Meadow Roasters: {Barista Pro: {units: 1, since: today-600d}, Barista Mini: {units: 1, since: today-60d}, Cold Tower: {units: 2, since: today-45d}}
    Northgate Library: {Batch Brewer: {units: 1, since: today-820d}}
    Orchard Diner: {Cold Tower: {units: 1, since: today-30d}}
    Pier Nine Bistro: {Barista Mini: {units: 1, since: today-200d}, Mill One: {units: 1, since: today-200d}}
  CONTAINS:
    Barista Pro: [dual boiler, rotary pump, control board, touch display]
    Barista Mini: [compact boiler, vibration pump, control board]
    Batch Brewer: [warming plate, control board]
    Mill One: [burr set, grinder motor]
    Cold Tower: [glass carafe]
    dual boiler: [heating element]
    compact boiler: [heating element]
    heating element: [thermal fuse]
    rotary pump: [pump seal]
  HAS_ISSUE:
    thermal fuse: [KI-101]
    pump seal: [KI-102]
    touch display: [KI-103]
    control board: [KI-104]
    grinder motor: [KI-105]
  TRACED_TO:
    KI-101: [Voltane Electric]
    KI-102: [Sealwright]
    KI-103: [Brightpanel]
    KI-104: [Brightpanel]
    KI-105: [Voltane Electric]
  SUPPLIES:
    Voltane Electric: [thermal fuse, heating element, grinder motor, warming plate]
    Ferrow Metalworks: [dual boiler, compact boiler, burr set]
    Aquilon Pumps: [rotary pump, vibration pump]
    Sealwright: [pump seal]
    Brightpanel: [control board, touch display]
    Clearform Glass: [glass carafe]
  RECALLS:
    RC-31: [thermal fuse]
    RC-27: [glass carafe]
