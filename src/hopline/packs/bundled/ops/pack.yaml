name: ops
description: What breaks, whom to wake and what changed, from service dependencies.
prompt: |
  You are helping an engineer who may be in the middle of an incident. Lead with the conclusion and keep it short.
  Name critical services first, and give the chain of hops for anything that isn't a direct dependency.
  Say which teams have nobody on call. A recent change is a suspect, not a proven cause.
  The graph holds only the dependencies that someone recorded, so never call a change or an outage safe.

vocabulary:
  labels:
    Service:
      description: Something that runs, such as an API, a worker, a database or a queue. Tiers 0 and 1 are critical.
      words: [app, application, component, system, microservice]
    Team: {description: A group that owns services., words: [squad, group]}
    Person: {description: An engineer., words: [engineer, people, developer]}
    Change: {description: A commit or a deployment., words: [commit, deploy, deployment, release]}
    Incident: {description: A past outage., words: [outage, postmortem]}
    Package: {description: One version of a package from a bill of materials or a lock file.}
    Advisory: {description: A known vulnerability., words: [vulnerability, CVE]}
  relations:
    DEPENDS_ON: {description: From a dependant to what it needs., words: [needs, calls, uses, relies on]}
    OWNS: {description: From a team or a person to a service., words: [maintains, runs, is responsible for]}
    MEMBER_OF: {description: From a person to a team., words: [belongs to, is in]}
    ONCALL_FOR:
      description: From a person to a team, between `from` and `to`.
      words: [is on call for, is on duty for]
      volatile: [from, to]
    WORKED_ON: {description: From a person to a service that they made `commits` to., words: [contributed to]}
    TOUCHED: {description: From a change to a service., words: [changed, modified]}
    AFFECTED: {description: From an incident to a service., words: [hit]}
    PART_OF: {description: "From a team to its parent team, or from a service to its system."}
    BUILT_FROM: {description: "From a service to a library in its repository. It carries a change, but no outage."}
    OBSERVED_BY: {description: "From a service to what takes its metrics, spans or logs. It carries no impact."}
    SHIPS: {description: "From a service to the project or image that lists its packages. It carries no impact."}
    VULNERABLE_TO: {description: From a package to an advisory.}
    NOT_AFFECTED_BY: {description: From a package or a product to an advisory that it is stated to be safe from.}

impact: [DEPENDS_ON]

examples:
  - What breaks if kafka goes down?
  - Who should I wake if kafka goes down?
  - What changed around checkout in the last 6 hours?
  - How does checkout depend on kafka?
  - Which services are the most load-bearing?
  - What incidents has payments had?
  - Who knows the most about fraud-check?
  - What is the common cause of checkout, notifications and search-indexer failing?
  - What are the single points of failure for checkout?

offer:
  - blast_radius
  - who_to_wake
  - recent_changes
  - change_impact
  - who_ships
  - common_cause
  - path_between
  - load_bearing
  - single_points_of_failure
  - past_incidents
  - who_knows
  - follow
  - recall

tools:
  blast_radius:
    description: >-
      Everything that breaks if an entity fails, nearest first, with paths, tiers and owners.
    parameters:
      entity: {type: entity, description: What fails or changes.}
      depth: {type: integer, min: 1, max: 16, default: 4, description: The most hops to follow.}
      label: {type: text, default: null, description: List only entities with this label.}
    examples:
      - What breaks if {entity} goes down?
      - What is the blast radius of {entity}?
      - What depends on {entity}?
      - What includes {entity}?
      - Which services are affected by an outage of {entity}?
      - What is at risk if we change {entity}?
      - Is it safe to restart {entity}?
      - Is it safe to deploy {entity}?
      - Who needs to know if we upgrade {entity}?
      - Which critical services would a failure of {entity} take out?
      - Which teams are affected if {entity} fails?
    needs: [DEPENDS_ON]
    function: ops.blast_radius

  who_to_wake:
    description: >-
      Who is on call for an entity and for all that depends on it, and where nobody is. With no rota, the owners.
    parameters:
      entity: {type: entity, default: null, description: "A failing entity or a team. Default: every team."}
      depth: {type: integer, min: 0, max: 16, default: 4, description: The most hops to follow. 0 is the entity alone.}
      at: {type: datetime, default: null, description: "The moment to ask about. Default: now."}
    examples:
      - Who should I wake if {entity} goes down?
      - Who do I page about {entity}?
      - Who is on call for {entity}?
      - Who needs to be alerted when {entity} fails?
      - Who should we call about an outage of {entity}?
      - Who has the pager for {entity}?
      - Which person is on call for {entity}?
      - Who is on call for the services that depend on {entity}?
      - Whom do I escalate {entity} to?
      - Who is on call right now?
      - Which teams have nobody on call?
    needs: [[ONCALL_FOR, OWNS]]
    function: ops.who_to_wake

  recent_changes:
    description: >-
      The commits and deployments to an entity and to what it depends on, newest first. With no entity, those to
      anything.
    parameters:
      entity: {type: entity, default: null, description: "What is misbehaving, or the person who made the changes."}
      window: {type: duration, default: 24h, description: How far back to look.}
      direction:
        type: choice
        options: [dependencies, dependents]
        default: dependencies
        description: Look at what the entity needs, or at what needs it.
      depth: {type: integer, min: 0, max: 16, default: 4, description: The most hops to follow. 0 is the entity alone.}
      at: {type: datetime, default: null, description: "When the window ends. Default: now."}
      since: {type: datetime, default: null, description: "In place of the window: only from this moment on."}
      until: {type: datetime, default: null, description: "In place of the window: only before this moment."}
    examples:
      - What changed around {entity} in the last {window}?
      - What changed recently near {entity}?
      - Were there any deploys to {entity} or its dependencies?
      - Which recent commits could have broken {entity}?
      - Did anyone touch {entity} lately?
      - Who deployed {entity}?
      - What was released in the last {window}?
      - What changed recently?
    needs: [TOUCHED]
    function: ops.recent_changes

  change_impact:
    description: >-
      What a change to some files, or a commit, puts at risk: the services that it touches (0 hops) and all that
      depend on them. These are what to test.
    parameters:
      files: {type: paths, default: null, description: "The changed files or folders, from the top of the repository."}
      change: {type: entity, label: Change, default: null, description: A commit's hash.}
      depth: {type: integer, min: 0, max: 16, default: 16, description: The most hops to follow.}
    examples:
      - What does commit {change} put at risk?
      - What does {change} put at risk?
      - Which services does commit {change} affect?
      - What could commit {change} break?
      - How risky is commit {change}?
      - I changed {files}, what should I test?
      - What should I test after editing {files}?
      - What does a change to {files} put at risk?
      - Which services are affected if I edit {files}?
    needs: [[TOUCHED, paths]]
    function: ops.change_impact

  who_ships:
    description: >-
      The services that contain a package, or one that an advisory is about, each with its versions, its owners and
      the chain from its direct dependency. Rows mark what is only for development, or stated to be not affected.
      A service that only calls one of these is not listed.
    parameters:
      package: {type: text, description: "A name, group/name, name@version, a package URL or an advisory's id."}
      versions: {type: text, default: null, description: "Such as 4.17.20, 4.x, <4.17.21 or >=2.0,<2.15."}
    examples:
      - Which services ship {package}?
      - Which services ship {package} {versions}?
      - Who ships {package}?
      - Which services contain {package}?
      - Which services use the package {package}?
      - Which versions of {package} do we ship?
      - Where do we run {package} {versions}?
      - Which services are vulnerable to {package}?
      - Are we exposed to {package}?
    needs: [Package]
    function: ops.who_ships

  common_cause:
    description: >-
      Given several failing entities, the dependencies that they share: nearest first, then most recently changed.
      One of them may itself be what the others need.
    parameters:
      entities: {type: entity, many: true, min: 2, max: 20, description: Those that are failing.}
      depth: {type: integer, min: 1, max: 64, default: 16, description: The most hops to follow from each.}
      at: {type: datetime, default: null, description: "When they began to fail. Default: now."}
    examples:
      - What is the common cause of {entities} failing?
      - "{entities} are all down. Why?"
      - What do {entities} have in common?
      - Which dependencies do {entities} share?
      - What is the root cause of errors in {entities}?
      - Why are {entities} failing at the same time?
      - What do {entities} both depend on?
      - "{entities} are timing out. Is there a shared dependency?"
    needs: [DEPENDS_ON]
    function: ops.common_cause

  path_between:
    description: >-
      The lightest chain of dependencies between two entities, whichever depends on the other. A missing weight is 1.
    parameters:
      source: {type: entity}
      target: {type: entity}
      by: {type: choice, options: [weight, hops], default: weight, description: "hops puts a direct edge first."}
      count: {type: integer, min: 1, max: 50, default: 1, description: How many chains to find.}
      depth: {type: integer, min: 1, max: 64, default: 32, description: The most hops in a chain.}
    examples:
      - How does {source} depend on {target}?
      - Does {source} depend on {target}?
      - {question: "Why does {source} need {target}?", arguments: {by: hops}}
      - {question: "Why does {source} depend on {target}?", arguments: {by: hops}}
      - What is the dependency path from {source} to {target}?
      - How does a request get from {source} to {target}?
      - What is the call chain between {source} and {target}?
      - Would {source} be affected if {target} went down?
    needs: [DEPENDS_ON]
    function: ops.path_between

  load_bearing:
    description: The entities that most others depend on, directly or not, with how many do.
    parameters:
      label: {type: text, default: null, description: List only entities with this label.}
      depth: {type: integer, min: 1, max: 64, default: 64, description: The most hops to follow.}
    examples:
      - Which services are the most load-bearing?
      - What do the most things depend on?
      - Which service has the largest blast radius?
      - What would hurt most if it went down?
      - What are our most critical dependencies?
      - Which services have the most dependents?
      - What is most relied on?
    needs: [DEPENDS_ON]
    function: ops.load_bearing

  single_points_of_failure:
    description: >-
      The dependencies that lie on every route from an entity to some others, or to a target. With no entity, routes
      start at all entry points.
    parameters:
      entity: {type: entity, default: null, description: Where routes start.}
      target: {type: entity, default: null, description: Where they end.}
      depth: {type: integer, min: 1, max: 64, default: 64, description: The most hops to follow.}
    examples:
      - What are the single points of failure for {entity}?
      - What are our single points of failure?
      - Does {entity} have any SPOFs?
      - Where do we have no redundancy?
      - Which dependencies of {entity} have no way round them?
      - What lies on every route from {entity} to {target}?
      - What are the dominators of {entity}?
    needs: [DEPENDS_ON]
    function: ops.single_points_of_failure

  past_incidents:
    description: The incidents that affected an entity, newest first. With a depth, also those of what it depends on.
    parameters:
      entity:
        type: entity
        default: null
        unset: the whole graph
        description: "What the incidents affected. Default: anything."
      window: {type: duration, default: null, description: "How far back to look. Default: all time."}
      since: {type: datetime, default: null, description: Only from this moment on.}
      until: {type: datetime, default: null, description: Only before this moment.}
      depth: {type: integer, min: 0, max: 16, default: 0, description: How many hops of dependencies to include.}
    examples:
      - What incidents has {entity} had?
      - Has {entity} failed before?
      - How often does {entity} fail?
      - Show the outage history of {entity}
      - When did {entity} last go down?
      - Were there any incidents on {entity} in the last {window}?
      - Which past outages involved {entity}?
      - What incidents happened in the last {window}?
      - {question: "Have the dependencies of {entity} had incidents?", arguments: {depth: 4}}
    sentence: "The graph records {total:incident} for {entity}, newest first: {names}."
    empty: The graph records no such incident for {entity}.
    needs: [AFFECTED]
    plan:
      start: $entity
      default_start: {}
      steps:
        - {relation: DEPENDS_ON, direction: out, min_hops: 0, max_hops: $depth}
        - {relation: AFFECTED, direction: in, where: {at: {last: $window, ge: $since, lt: $until}}}
      properties: [at, "days_since(at) as days_ago", summary]
      order_by: [-at]
      related: {affected: [{relation: AFFECTED, direction: out}]}

  who_knows:
    description: The people who have worked on an entity, by their number of commits, with their teams. Bots come last.
    parameters:
      entity: {type: entity}
    examples:
      - Who knows the most about {entity}?
      - Who has the most commits in {entity}?
      - Who is the expert on {entity}?
      - Who has worked on {entity}?
      - Who should I ask about {entity}?
      - Who are the main contributors to {entity}?
      - Who wrote {entity}?
      - Who made the most commits to {entity}?
      - Who should review a change to {entity}?
    needs: [WORKED_ON]
    function: ops.who_knows
