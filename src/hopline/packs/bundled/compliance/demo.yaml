# FICTIONAL. An invented bank. The regulations' names are real; every unit, control, finding and person is made up,
# and so is the mapping between them.
#
# DORA applies to two units, yet no control satisfies it. Nobody owns the vendor review, and F-210 has no assignee.
nodes:
  Regulation:
    GDPR: {title: General Data Protection Regulation, region: EU}
    PCI DSS: {title: Payment Card Industry Data Security Standard, region: global}
    SOX: {title: Sarbanes-Oxley Act, region: US}
    DORA: {title: Digital Operational Resilience Act, region: EU}
    CCPA: {title: California Consumer Privacy Act, region: US}
  BusinessUnit:
    Retail Banking: {region: EU}
    Card Services: {region: global}
    Treasury: {region: US}
    Marketing: {region: global}
  Control:
    access review: {frequency: quarterly, description: Managers confirm who may use each system}
    encryption at rest: {frequency: continuous, description: Stored customer data is encrypted}
    data retention: {frequency: monthly, description: Personal data is deleted when its term ends}
    consent logging: {frequency: continuous, description: Each consent is recorded with its wording}
    change approval: {frequency: continuous, description: A second person approves each release}
    network segmentation: {frequency: yearly, description: Card systems are walled off from the rest}
    vendor review: {frequency: yearly, description: Processors of customer data are assessed}
    ledger reconciliation: {frequency: daily, description: Sub-ledgers are matched to the general ledger}
  Finding:
    F-201: {summary: Leavers kept access to the card vault, severity: critical, status: open, opened: today-34d, due: today-4d}
    F-202: {summary: Backups of the customer database are not encrypted, severity: high, status: open, opened: today-21d, due: today+9d}
    F-203: {summary: Closed accounts are kept past their term, severity: medium, status: open, opened: today-75d, due: today+15d}
    F-204: {summary: Consent wording is not versioned, severity: low, status: open, opened: today-12d, due: today+78d}
    F-205: {summary: Emergency releases skipped approval, severity: high, status: open, opened: today-48d, due: today-3d}
    F-210: {summary: Two processors were never assessed, severity: high, status: open, opened: today-9d, due: today+36d}
    F-151: {summary: Contractors were missing from the review, severity: high, status: closed, opened: today-420d, closed: today-371d, resolution: Added the contractor directory to the review}
    F-168: {summary: Shared admin account on the card vault, severity: critical, status: closed, opened: today-250d, closed: today-238d, resolution: Replaced it with named accounts}
    F-172: {summary: A test database held real card numbers, severity: high, status: closed, opened: today-215d, closed: today-190d, resolution: Masked the data at export}
    F-180: {summary: A firewall rule opened the card network, severity: medium, status: closed, opened: today-160d, closed: today-151d, resolution: Removed the rule and added an alert}
    F-188: {summary: Breaks in the ledger were left for a week, severity: low, status: closed, opened: today-110d, closed: today-95d, resolution: Added a daily report}
  Person:
    Priya Raman: {role: Head of identity, email: priya@bank.example}
    Tomas Berg: {role: Infrastructure lead, email: tomas@bank.example}
    Sofia Marino: {role: Data protection officer, email: sofia@bank.example}
    Yusuf Demir: {role: Release manager, email: yusuf@bank.example}
    Wanda Kowal: {role: Financial controller, email: wanda@bank.example}
    Ravi Menon: {role: Database engineer, email: ravi@bank.example}
edges:
  APPLIES_TO:
    GDPR: [Retail Banking, Card Services, Marketing]
    PCI DSS: [Card Services]
    SOX: [Treasury, Retail Banking]
    DORA: [Retail Banking, Card Services]
    CCPA: [Marketing]
  SATISFIES:
    access review: [GDPR, PCI DSS, SOX]
    encryption at rest: [GDPR, PCI DSS]
    data retention: [GDPR]
    consent logging: [GDPR]
    change approval: [SOX, PCI DSS]
    network segmentation: [PCI DSS]
    vendor review: [GDPR]
    ledger reconciliation: [SOX]
  OPERATES:
    Retail Banking: [access review, encryption at rest, data retention, change approval]
    Card Services: [access review, encryption at rest, network segmentation, vendor review]
    Treasury: [change approval, ledger reconciliation]
    Marketing: [consent logging, vendor review]
  RAISED_AGAINST:
    F-201: [access review]
    F-202: [encryption at rest]
    F-203: [data retention]
    F-204: [consent logging]
    F-205: [change approval]
    F-210: [vendor review]
    F-151: [access review]
    F-168: [access review]
    F-172: [encryption at rest]
    F-180: [network segmentation]
    F-188: [ledger reconciliation]
  OWNS:
    Priya Raman: [access review]
    Tomas Berg: [encryption at rest, network segmentation]
    Sofia Marino: [data retention, consent logging]
    Yusuf Demir: [change approval]
    Wanda Kowal: [ledger reconciliation]
  ASSIGNED_TO:
    F-201: [Priya Raman]
    F-202: [Ravi Menon]
    F-203: [Ravi Menon]
    F-204: [Sofia Marino]
    F-205: [Yusuf Demir]
    F-151: [Priya Raman]
    F-168: [Tomas Berg]
    F-172: [Ravi Menon]
    F-180: [Tomas Berg]
    F-188: [Wanda Kowal]
