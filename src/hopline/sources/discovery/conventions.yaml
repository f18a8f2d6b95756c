# What frameworks and products imply without an address. discovery_options.py describes each field.
# Patterns are globs, and letter case makes no difference.

servers:
  # Registries and configuration
  eureka:
    images: ["*eureka", "*eureka-server", jhipster-registry]
    signs: ["*eureka-server"]
    enabled_by: ["@EnableEurekaServer"]
    clients: ["*eureka?client*", "*starter-eureka", "*starter*eureka-server", "@EnableEurekaClient",
              "eureka.client.service*url*", "*starter*turbine", "*discovery.eureka*", "eureka-js-client"]
    unless: [eureka.client.enabled=false]
    ports: [8761]
    shared: true
  consul:
    images: [consul]
    clients: ["*starter-consul*", "*/consul/api", consul, "*discovery.consul*", python-consul*]
    ports: [8500]
    shared: true
  nacos:
    images: [nacos*]
    clients: ["*nacos-discovery*", "*nacos-config*", "*nacos-sdk*"]
    ports: [8848]
    shared: true
  zookeeper:
    images: [zookeeper, "*-zookeeper"]
    clients: ["*starter-zookeeper*", curator-framework]
    ports: [2181]
  etcd:
    images: [etcd]
    clients: ["go.etcd.io/etcd/client*", jetcd*, etcd3]
    ports: [2379]
  vault:
    images: [vault, openbao]
    clients: ["*starter-vault*", "*/vault/api", hvac, node-vault]
    ports: [8200]
  spring-config:
    signs: [spring-cloud-config-server]
    enabled_by: ["@EnableConfigServer"]
    clients: [spring-cloud-starter-config, spring-cloud-config-client, spring.cloud.config.uri,
              spring.cloud.config.discovery.enabled=true]
    unless: [spring.cloud.config.enabled=false]
    ports: [8888]
    serves_settings: true

  # Gateways and sign-in
  zuul:
    signs: ["*-zuul"]
    enabled_by: ["@EnableZuul*", "@EnableSidecar"]
    reaches: [eureka, consul]
    unless: ["zuul.ignored*services"]
  spring-gateway:
    signs: ["spring.cloud.gateway*discovery.locator.enabled=true"]
    reaches: [eureka, consul, nacos]
  traefik:
    images: [traefik]
    fronts: [traefik.enable=true, "traefik.http.*", "traefik.tcp.*", "traefik.frontend.*", traefik.port]
  oauth:
    images: [keycloak, hydra, dex, uaa]
    signs: ["@EnableAuthorizationServer", "*oauth2-authorization-server", duende.identityserver, identityserver4]
    clients: ["@EnableResourceServer", "@EnableOAuth2Sso", "@EnableOAuth2Client", "*oauth2-resource-server",
              "*starter-oauth2-client", "keycloak-*"]

  # Brokers
  rabbitmq:
    images: [rabbitmq, rabbit, rabbitmqcluster]
    clients: ["*amqp*", "*-rabbit", "*rabbitmq*", pika, aio-pika, bunny, lapin]
    ports: [5672]
    shared: true
  kafka:
    images: [kafka, kafka-native, cp-kafka, "*-kafka", cp-server, redpanda]
    clients: ["*kafka*", "*/sarama", "*/franz-go", "image:kafdrop*"]
    ports: [9092]
    shared: true
  nats:
    images: [nats, nats-streaming]
    clients: ["*/nats.go", nats, nats-py, node-nats-streaming, jnats, async-nats, nats.client]
    ports: [4222]
    shared: true
  activemq:
    images: [activemq*, artemis]
    clients: ["*activemq*", "*starter-artemis"]
    ports: [61616]
  pulsar:
    images: [pulsar, pulsar-all]
    clients: ["*pulsar*"]
    ports: [6650]
  axon:
    images: [axonserver]
    clients: [axon-spring-boot-starter, axon-server-connector]
    unless: [axon.axonserver.enabled=false]
    ports: [8124]
  temporal:
    images: ["*temporalio/auto-setup", "*temporalio/server"]
    clients: [go.temporal.io/sdk, temporal-sdk, temporal-spring-boot*, temporalio, "@temporalio/*"]
    ports: [7233]
  mqtt:
    images: ["*mosquitto", emqx]
    clients: ["*mqtt*"]
    ports: [1883]

  # Stores
  postgres:
    images: [postgres, postgresql, postgis, pgvector, timescaledb*]
    clients: [postgresql, r2dbc-postgresql, pg, postgres, psycopg*, asyncpg, npgsql*, "*/lib/pq", "*/pgx*",
              tokio-postgres, postgrex, "image:pgadmin*"]
    ports: [5432]
  mysql:
    images: [mysql, mysql-server, mariadb, percona*]
    clients: [mysql*, mariadb*, pymysql, "*/mysql", "*.mysql", "image:phpmyadmin*"]
    ports: [3306]
  sqlserver:
    images: ["*mssql/server", mssql*, azure-sql-edge]
    clients: [mssql*, "*.sqlserver", "*.sqlclient"]
    ports: [1433]
  mongodb:
    images: [mongo, mongodb, mongodb-*-server]
    clients: ["*data-mongodb*", mongodb*, mongoose, mongoid, pymongo, motor, "*/mongo-driver*",
              "image:mongo-express*"]
    ports: [27017]
  redis:
    images: [redis, redis-stack*, valkey, keydb, dragonfly]
    clients: ["*redis", "*redis-reactive", "*/redis/*", "*/go-redis*", jedis, lettuce-core, redisson*, sidekiq,
              bull, bullmq, "image:redisinsight*", "image:redis-commander*"]
    ports: [6379]
  memcached:
    images: [memcached]
    clients: ["*memcache*", dalli]
    ports: [11211]
  cassandra:
    images: [cassandra, scylla]
    clients: ["*cassandra*", "*/gocql"]
    ports: [9042]
  neo4j:
    images: [neo4j]
    clients: ["*neo4j*"]
    ports: [7474, 7687]
  elasticsearch:
    images: [elasticsearch, elasticsearch-oss, opensearch]
    clients: ["*elasticsearch*", opensearch-*, "image:kibana*", "image:opensearch-dashboards", "image:logstash*"]
    ports: [9200]
  clickhouse:
    images: [clickhouse, clickhouse-server]
    clients: ["*clickhouse*"]
    ports: [8123]
  minio:
    images: [minio]
    clients: [minio, "*/minio-go*"]
  couchdb:
    images: [couchdb]
    clients: ["*couchdb*"]
    ports: [5984]
  solr:
    images: [solr]
    clients: ["*data-solr", solr-solrj, pysolr, rsolr]
    ports: [8983]
  mail:
    images: [mailhog, mailpit, maildev, mailcatcher, smtp4dev]
    clients: ["*starter-mail", nodemailer, mailkit]
    ports: [1025]

  # Telemetry
  opentelemetry:
    images: ["*opentelemetry-collector*", "*otel-collector*", "otelcol*", otel-lgtm, alloy]
    ports: [4317, 4318]
    telemetry: [receives, scrapes]
  zipkin:
    images: [zipkin, zipkin-slim]
    signs: [zipkin-server]
    enabled_by: ["@EnableZipkin*Server"]
    clients: ["*-zipkin", "zipkin-reporter*", "spring.zipkin.base*url", "*zipkin.tracing.endpoint"]
    unless: [spring.zipkin.enabled=false]
    ports: [9411]
    shared: true
    telemetry: [receives]
  jaeger:
    images: [jaeger, "jaeger-*", "*jaegertracing/all-in-one"]
    clients: ["*jaeger*"]
    unless: ["*receivers.jaeger*"]
    ports: [6831, 14268]
    telemetry: [receives]
  logstash:
    images: [logstash, logstash-oss, elk]
    clients: [logstash-logback-encoder, logstash-gelf, winston-logstash, python-logstash*]
    ports: [5044]
    telemetry: [receives]
  log-and-metric-sinks:
    images: [fluentd*, fluent-bit, loki, tempo, "*statsd*", graphite*, pyroscope, seq, apm-server, pushgateway,
             "*datadog*/agent", "*skywalking-oap*", graylog, aspire-dashboard]
    telemetry: [receives]
  prometheus:
    images: [prometheus, vmagent, victoria-metrics, kube-prometheus-stack]
    signs: [scrape_configs.job_name]
    ports: [9090]
    telemetry: [scrapes]
  exporters:
    images: ["*prometheus*exporter", "redis?exporter", "postgres?exporter", "mysqld?exporter", "mongodb?exporter",
             "kafka?exporter", "rabbitmq?exporter", "elasticsearch?exporter", "memcached?exporter", "node?exporter",
             "blackbox?exporter", "jmx?exporter", telegraf, metricbeat, filebeat, promtail, cadvisor]
    telemetry: [scrapes]
  weave-scope:
    images: ["*weaveworks/scope"]
    telemetry: [scrapes]
    reaches: [everything]
  spring-admin:
    signs: ["spring-boot-admin*-server"]
    enabled_by: ["@EnableAdminServer"]
    clients: ["spring-boot-admin*-client"]
    telemetry: [receives, scrapes]
  turbine:
    signs: ["*-turbine", "*-turbine-stream", "*-turbine-amqp"]
    enabled_by: ["@EnableTurbine*"]
    clients: ["@EnableHystrixDashboard"]
    telemetry: [receives, scrapes]
  hystrix-dashboard:
    signs: ["*hystrix-dashboard"]
    enabled_by: ["@EnableHystrixDashboard"]
    telemetry: [scrapes]
  dashboards:
    images: [grafana, grafana-oss, kibana*, opensearch-dashboards, alertmanager]
    telemetry: [shows]

# Keys are matched as their words, joined by underscores: `allowedOrigins` is `allowed_origins`.

# A bare word is a host if the last part of its key is one of these.
address_keys: ["*host", "*hosts", "*hostname", "*host_name", "*addr", "*addrs", "*address", "*addresses", "*url", "*urls",
               "*uri", "*uris", "*endpoint", "*endpoints", "*server", "*servers", "*broker", "*brokers", "*broker_list",
               "*bootstrap", "*connect", "*connection_string", "*upstream", "*upstreams", "*backend", "*backends",
               "*nodes", "*seeds", "*peers", "*dsn", "*target", "*targets", "*proxy", "*service", "*svc", "*service_id",
               "*service_name", "*contact_points", "*join", "*destination", proxy_pass, "*cgi_pass", uwsgi_pass, grpc_pass,
               app_config, "*remote_host"]

# A host under one of these, or in a call of that name, is not one that the unit needs.
ignored_keys: ["*cors*", "*origin", "*origins", "*redirect*", "*callback*", "*allowed*", "*whitelist*", "*allowlist*",
               "*trusted*", "*no_proxy", "*advertised*", "*listen", "*listeners", "*bind", "*audience*", "*ignored*",
               "*client_id", "*with_client", "*resource_id", "*resource_ids", "*password", "*passwd", "*secret", "*db_pass",
               "*sql_pass", "*otel_service_name", with_service_name, "*description", "*license*", "*terms_of_service*",
               "*schema_location", "xmlns*", "*homepage", "eureka_instance_*", "springdoc_*", "*log*_info", "*log*_debug",
               "*api_resource", "*api_scope", "*log*_warn*", "*log*_error", "*println", "*log_printf", "*console_log"]

# Under these, `cart:80` is an image or a login. Only a whole URL counts.
url_only_keys: ["*image", "*images", "*repository", from, "*token", "*user", "*username"]

# A service's name is an address where it is the argument of one of these.
connecting_calls: ["*client", "*instance", "*instances*", choose, "dial*", "*eureka", "*application", "invoke*", lookup,
                   resolve, "discover*", "connect*", "*connection", "*connection_parameters", "*channel", redis]

# A host under one of these takes telemetry.
telemetry_keys: ["otel_*", "*otlp*", "*zipkin*", "*jaeger*", "*statsd*", "*tracing*", "*logstash*", "dd_agent*",
                 "*sentry*dsn*", "*sentry_url", "*fluentd*", "*remote_write*", "collector_*", "*metrics_export*", "*gelf*", "syslog_*"]

# These count for every unit that is given them, though its files may never mention them.
framework_keys: ["spring_*", "eureka_*", "management_*", "quarkus_*", "micronaut_*", "otel_*", "connection_strings_*",
                 database_url, "pghost"]

# A unit with one of these does work of its own, so a dashboard that is built into it doesn't make it a monitor.
service_signs: ["@RestController", "@FeignClient", "@EnableFeignClients", "@EnableZuul*", "@Entity", "@Document"]

store_words: [db, database, cache, postgres, postgresql, mysql, mariadb, mongo, mongodb, redis, memcached]

# Regular expressions, whose one group is a unit's name.
names_in_keys:
  - '^zuul\.routes\.([\w-]+)(?:\.(?:path|strip.*|sensitive.*))?$'
  - '^([\w-]+)\.ribbon\.'
  - 'feign\.client\.config\.([\w-]+)\.'
  - '^services(?:__|\.)([\w-]+?)(?:__|\.)https?'
  - '^ConnectionStrings(?:__|\.)([\w-]+)$'
names_in_code:
  - 'New(\w+Service)Client\('
  - '_grpc\.(\w+)Stub\('
  - '\b(\w+)Grpc\.new\w*Stub\('
  - 'Service(?:s|Names?|Ids?)?(?:Constants)?\.([A-Z][A-Z_]+)\b'
  - '/v1\.0/invoke/([\w-]+)/'

team_labels: [team, owner, owners, squad, owned-by, "*[./]team", "*[./]owner", "*[./]squad", "*[./]owned-by"]

# Objects that an operator runs something for, and the endings of the host names that it gets.
operators:
  Cluster.postgresql.cnpg.io: [rw, ro, r]
  Pooler.postgresql.cnpg.io: []
  postgresql.acid.zalan.do: [repl, pooler]
  PostgresCluster.postgres-operator.crunchydata.com: [primary, replicas, pgbouncer, ha]
  Kafka.kafka.strimzi.io: [kafka-bootstrap, kafka-brokers]
  RabbitmqCluster.rabbitmq.com: [nodes]
  Elasticsearch.elasticsearch.k8s.elastic.co: [es-http]
  Kibana.kibana.k8s.elastic.co: [kb-http]
  MariaDB.k8s.mariadb.com: [primary, secondary]
  MongoDBCommunity.mongodbcommunity.mongodb.com: [svc]
  Dragonfly.dragonflydb.io: []
  Keycloak.k8s.keycloak.org: [service]
  OpenTelemetryCollector.opentelemetry.io: [collector]

# Terraform resources that run or hold something. The rest are plumbing.
terraform_services: ["*_function", "*_function_app", "*_ecs_service", "*_cloud_run*_service", "*_cloud_run*_job",
                     "*_instance", "*_cluster", "*_replication_group", "*_server", "*_database", "*_dynamodb_table",
                     "*_queue", "*_topic", "*_bucket", "*_kinesis_stream", "*_web_app", "*_container_app", "*_app_service",
                     "*_apprunner_service", "*_rest_api", "*_apigatewayv2_api", "*_cloudfront_distribution", "*_lb",
                     "*_state_machine", "*_redis_cache", "*_cosmosdb_account", "*_storage_account", "*_virtual_machine",
                     "*_autoscaling_group", "*_opensearch_domain", "*_user_pool", "kubernetes_deployment*",
                     "kubernetes_stateful_set*", helm_release, docker_container]

# The sources of modules that only prepare an account. They are plumbing too.
terraform_setup: ["*project?services*", "*/iam", "*/iam/*", "*/gcloud/*", "*/label/*", "*/kms*", "*workload-identity*"]

# Resources that join one thing to another, and the arguments that name the one in need.
terraform_attachments:
  aws_lambda_event_source_mapping: [function_name]
  aws_sns_topic_subscription: [endpoint]
  aws_cloudwatch_event_target: [arn]
  aws_api_gateway_integration: [rest_api_id]
  aws_apigatewayv2_integration: [api_id]
  aws_lb_listener: [load_balancer_arn]
  aws_lb_listener_rule: [listener_arn]
  aws_lb_target_group_attachment: [target_group_arn]
  aws_iam_role_policy: [role]
  aws_iam_role_policy_attachment: [role]
  aws_ecs_service: [target_group_arn]
