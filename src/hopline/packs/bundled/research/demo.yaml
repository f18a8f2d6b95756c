# FICTIONAL. An invented field of study: no paper, claim, dataset or author here is real.
#
# citytemp-v2 had a sensor offset, which citytemp-v3 corrects. C-1 and C-2 were derived from it, and C-3 and C-4 rest
# on those without ever naming the data. Nothing yet records what P-105 means for C-2: that is a proposal to make.
nodes:
  Dataset:
    CityTemp: {title: Street-level air temperatures, aliases: [City Temperature Survey, CTS]}
    CanopyMap: {title: Tree cover from aerial images, aliases: [Urban Canopy Map]}
    HeatAdmissions: {title: Hospital admissions in heat waves, aliases: [HWA]}
  DatasetVersion:
    citytemp-v1: {released: today-1100d, status: superseded}
    citytemp-v2: {released: today-640d, status: corrected, note: Sensors in direct sun read 0.8 degrees high}
    citytemp-v3: {released: today-20d, status: current}
    canopymap-v1: {released: today-900d, status: current}
    heatadmissions-v1: {released: today-500d, status: current}
  Paper:
    P-101: {title: Street trees and afternoon heat, year: 2024, aliases: [the shade study]}
    P-102: {title: Cool roofs in dense blocks, year: 2024, aliases: [the roof study]}
    P-103: {title: Canopy and heat illness, year: 2025}
    P-104: {title: What a tree is worth, year: 2025}
    P-105: {title: Radiation bias in street sensors, year: 2026, aliases: [the sensor audit]}
    P-106: {title: Night-time heat under trees, year: 2023}
  Claim:
    C-1: {text: Streets with 30% canopy are 2 degrees cooler in the afternoon, status: accepted}
    C-2: {text: Cool roofs lower street temperature by 1 degree, status: accepted}
    C-3: {text: Raising canopy to 30% cuts heat admissions by a tenth, status: accepted}
    C-4: {text: Street trees repay their cost within twelve years, status: accepted}
    C-5: {text: Cool roofs can replace tree planting, status: disputed}
    C-6: {text: Dense canopy keeps streets warmer at night, status: accepted}
    C-7: {text: Unshielded sensors overstate the effect of shade, status: proposed}
    C-8: {text: Canopy is lowest in the poorest districts, status: accepted}
  Person:
    Alma Reyes: {affiliation: Eastmere University, aliases: [A. Reyes]}
    Bo Zhang: {affiliation: Institute for Urban Climate, aliases: [B. Zhang]}
    Carl Reyes: {affiliation: Westholm Polytechnic, aliases: [C. Reyes]}
    Dina Aziz: {affiliation: Eastmere University, aliases: [D. Aziz]}
edges:
  VERSION_OF:
    citytemp-v1: [CityTemp]
    citytemp-v2: [CityTemp]
    citytemp-v3: [CityTemp]
    canopymap-v1: [CanopyMap]
    heatadmissions-v1: [HeatAdmissions]
  CORRECTS:
    citytemp-v3: [citytemp-v2]
  DERIVED_FROM:
    C-1: [citytemp-v2, canopymap-v1]
    C-2: [citytemp-v2]
    C-3: [heatadmissions-v1]
    C-6: [citytemp-v1, canopymap-v1]
    C-7: [citytemp-v3]
    C-8: [canopymap-v1]
  DEPENDS_ON:
    C-3: [C-1]
    C-4: [C-3]
    C-5: [C-2]
  SUPPORTS:
    P-101: {C-1: {locator: Table 2}, C-8: {locator: Figure 5}}
    P-102: {C-2: {locator: Section 4.1}, C-5: {locator: Discussion}}
    P-103: {C-3: {locator: Table 3}, C-1: {locator: Appendix B}}
    P-104: {C-4: {locator: Section 6}}
    P-105: {C-7: {locator: Figure 2}}
    P-106: {C-6: {locator: Table 1}}
  CONTRADICTS:
    P-103: {C-5: {locator: Section 5}}
    P-105: {C-1: {locator: Section 3.2}}
  CITES:
    P-101: [P-106]
    P-102: [P-101]
    P-103: [P-101, P-102]
    P-104: [P-103]
    P-105: [P-101, P-102]
  AUTHORED:
    Alma Reyes: [P-101, P-103]
    Bo Zhang: [P-102, P-105]
    Carl Reyes: [P-104, P-106]
    Dina Aziz: [P-101, P-105]
