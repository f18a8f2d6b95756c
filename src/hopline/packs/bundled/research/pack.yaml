name: research
description: Claims, the evidence for and against them, and what rests on data that was corrected.
prompt: |
  You are helping a researcher. Resolve a title, an alias or a phrase to an entity before you use it, and ask which
  is meant where there are several. Give a claim's status, and the evidence against it as well as for it.
  A claim that rests on corrected data needs another look; it is not thereby false.
  To record a new link, propose it with the passage that shows it. It becomes a fact only once someone accepts it.

vocabulary:
  labels:
    Claim:
      description: A finding, which is proposed, accepted, disputed or retracted.
      words: [finding, result, conclusion, assertion]
      volatile: [status]
    Paper: {description: A publication., words: [study, article, publication]}
    Dataset: {description: A body of data that has versions.}
    DatasetVersion: {description: One release of a dataset., words: [version, release], volatile: [status]}
    Person: {description: An author., words: [author, researcher]}
  relations:
    SUPPORTS: {description: "From a paper to a claim, at its `locator`.", words: [backs, confirms]}
    CONTRADICTS: {description: "From a paper to a claim, at its `locator`.", words: [refutes]}
    DERIVED_FROM: {description: From a claim to a dataset version., words: [computed from]}
    DEPENDS_ON: {description: From a claim to a claim that it assumes., words: [builds on, assumes]}
    VERSION_OF: {description: From a version to its dataset.}
    CORRECTS: {description: From a version to the one whose errors it fixes., words: [fixes]}
    CITES: {description: From a paper to a paper., words: [references]}
    AUTHORED: {description: From a person to a paper., words: [wrote]}

impact: [DEPENDS_ON, DERIVED_FROM]

examples:
  - Which entity is meant by "the shade study"?
  - What is the evidence for C-1?
  - Which accepted claims depend on the corrected dataset version?
  - Which claims rest on canopymap-v1?

offer: [resolve_entity, get_claim_evidence, find_dependencies, describe, path, follow, recall, propose_assertion]

tools:
  resolve_entity:
    description: >-
      The entities that a name, an alias, a title or the words of a claim may mean, best match first. It never picks
      between equal matches.
    parameters:
      text: {type: text, description: What the entity was called.}
      label: {type: text, default: null, description: Only entities with this label.}
    examples:
      - Which entity is meant by {text}?
      - What does {text} refer to?
      - Resolve {text}
      - What is the canonical id of {text}?
      - Which paper is known as {text}?
    function: research.resolve_entity

  get_claim_evidence:
    description: The papers that support or contradict a claim, where in each, and the data that it was derived from.
    parameters:
      claim: {type: entity, label: Claim}
    examples:
      - What is the evidence for {claim}?
      - Which papers support {claim}?
      - What supports {claim}?
      - Does anything contradict {claim}?
      - How do we know that {claim} is true?
      - What are the sources of {claim}?
      - How well supported is {claim}?
    sentence: >-
      Papers that support {claim}: {supported_by}. Papers that contradict it: {contradicted_by}. Data that it was
      derived from: {derived_from}. Of that data, since corrected: {corrected_data}.
    empty: The graph records no evidence for or against {claim}.
    needs: [[SUPPORTS, CONTRADICTS, DERIVED_FROM]]
    rows: evidence
    plans:
      evidence:
        start: $claim
        steps: [{relation: [SUPPORTS, CONTRADICTS], direction: in}]
        union: [{start: $claim, steps: [{relation: DERIVED_FROM, direction: out}]}]
        properties: [title, edge.locator as locator]
      claim_record: {start: $claim, properties: [text, status], limit: 1}
      supported_by: {start: $claim, steps: [{relation: SUPPORTS, direction: in}]}
      contradicted_by: {start: $claim, steps: [{relation: CONTRADICTS, direction: in}]}
      derived_from: {start: $claim, steps: [{relation: DERIVED_FROM, direction: out}]}
      corrected_data:
        start: $claim
        steps: [{relation: DERIVED_FROM, direction: out}]
        intersect: [{steps: [{relation: CORRECTS, direction: in}]}]

  find_dependencies:
    description: >-
      The claims that rest on a dataset, a dataset version or another claim, directly or through other claims. With
      no entity, those that rest on any version whose status is corrected.
    parameters:
      entity:
        type: entity
        default: null
        unset: corrected data
        description: A dataset, a dataset version or a claim.
      status:
        type: choice
        options: [accepted, proposed, disputed, retracted]
        default: null
        description: Only such claims.
      depth: {type: integer, min: 1, max: 16, default: 8, description: The most hops to follow.}
    examples:
      - Which {status} claims depend on the corrected dataset version?
      - Which claims rest on {entity}?
      - Which {status} claims depend on {entity}?
      - What would we have to revisit if {entity} were wrong?
      - Which findings are affected by the correction?
      - What conclusions were derived from {entity}?
      - Which claims are invalidated if {entity} is wrong?
    sentence: "The graph records {total:claim} resting on {entity}: {names}."
    empty: The graph records no such claim that rests on {entity}.
    needs: [[DERIVED_FROM, DEPENDS_ON]]
    plan:
      start: $entity
      default_start: {label: DatasetVersion, where: {status: corrected}}
      steps:
        - {relation: VERSION_OF, direction: in, min_hops: 0, max_hops: 1}
        - {relation: [DERIVED_FROM, DEPENDS_ON], direction: in, max_hops: $depth, label: Claim, where: {status: $status}}
      properties: [status, text]
