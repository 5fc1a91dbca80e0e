import { amounts, DELETE, on, UNKNOWN } from "./real-plans.js";

const clusters = (...ids) =>
  ids.map((cluster_id, at) => ({ cluster_id, zone: `europe-west1-${"bcd"[at]}`, num_nodes: 1 }));
const families = (...names) => names.map((family) => ({ family }));
const columns = (...names) => JSON.stringify(names.map((name) => ({ name, type: "STRING", mode: "NULLABLE" })));
const TABLE = { dataset_id: "shop", table_id: "orders" };
const partitions = (expiration_ms) => [{ type: "DAY", expiration_ms }];
const CREATE = "CREATE TABLE t (a INT64, b INT64) PRIMARY KEY (a)";
const SQL = { name: "main", database_version: "POSTGRES_16", region: "europe-west1" };
const settings = (more = {}) => [{ tier: "db-f1-micro", ...more }];
const backups = (enabled, retained_backups) =>
  settings({ backup_configuration: [{ enabled, backup_retention_settings: [{ retained_backups }] }] });
const BUCKET = { name: "shop", location: "EU" };
const deleting = (condition) => ({ action: [{ type: "Delete" }], condition: [condition] });
const COLDER = { action: [{ type: "SetStorageClass", storage_class: "COLDLINE" }], condition: [{ age: 1 }] };
const LOGS = { age: 30, matches_prefix: ["logs/"] };
const REPOSITORY = { repository_id: "a", format: "DOCKER", location: "europe-west1" };
const older = (older_than) => ({ id: "old", action: "DELETE", condition: [{ older_than }] });
const keep = (keep_count) => ({ id: "new", action: "KEEP", most_recent_versions: [{ keep_count }] });
const FIELD = { collection: "orders", field: "until" };
const POLICY = { instance_name: "shop-main", table: "orders", column_family: "a" };
const gc = (max_age) => JSON.stringify({ rules: [{ max_age }] });
const SECRET = { secret_id: "a", replication: [{ auto: [{}] }] };
const SUBSCRIPTION = { name: "abc", topic: "projects/shop/topics/abc" };
const retention = (ms) => ({ "retention.ms": ms });
const recovery = (recovery_window_days) => [{ enabled: true, recovery_window_days }];

// biome-ignore format: a table
export const GOOGLE_CASES = [
  amounts("google_bigtable_instance", { name: "shop-main" }, "cluster", clusters("first-one", "second-one"), { forbid: [clusters("first-one")], pass: [clusters("first-one", "second-one", "third-one")] }),
  amounts("google_bigtable_table", { name: "orders", instance_name: "shop-main" }, "column_family", families("a", "b"), { forbid: [families("a"), families("a", "c")], pass: [families("a", "b", "c")] }),
  amounts("google_bigquery_table", TABLE, "schema", columns("a", "b"), { forbid: [columns("a")], pass: [columns("a", "b", "c")] }),
  amounts("google_spanner_database", { name: "shop", instance: "shop-main" }, "ddl", [CREATE], {
    forbid: [[CREATE, "drop table t"], [CREATE, "ALTER TABLE t DROP COLUMN b"], [CREATE, "ALTER TABLE t DROP b"]],
    pass: [[CREATE, "ALTER TABLE t ADD COLUMN dropped INT64"], [CREATE, "DROP INDEX i"], [CREATE, "ALTER TABLE t DROP CONSTRAINT c"], [CREATE, "ALTER TABLE t DROP TTL"]],
  }),
  amounts("google_sql_database_instance", { ...SQL, settings: settings() }, "restore_backup_context", [{ backup_run_id: 1 }], { forbid: [[{ backup_run_id: 2 }]], pass: [null] }),
  amounts("google_sql_database_instance", { ...SQL, settings: settings() }, "restore_backup_context", null, { forbid: [[{ backup_run_id: 2 }]] }),

  amounts("google_storage_bucket", BUCKET, "lifecycle_rule", [deleting(LOGS)], {
    forbid: [[deleting({ ...LOGS, age: 1 })], [deleting({ age: 30 })], [deleting(LOGS), deleting({ num_newer_versions: 3 })]],
    pass: [[deleting({ ...LOGS, age: 60 })], [COLDER, deleting(LOGS)], [deleting({ ...LOGS, with_state: "ARCHIVED" })], null],
  }),
  amounts("google_storage_bucket", BUCKET, "lifecycle_rule", null, { forbid: [[deleting(LOGS)]], pass: [[COLDER]] }),
  on("google_storage_bucket", { ...BUCKET, lifecycle_rule: [deleting(LOGS)] }, { isNew: true, pass: [{}] }),
  amounts("google_bigquery_table", TABLE, "time_partitioning", partitions(9e9), { forbid: [partitions(1e9)], pass: [partitions(1e10)] }),
  amounts("google_bigquery_table", TABLE, "expiration_time", null, { forbid: [2e12] }),
  amounts("google_bigquery_dataset", { dataset_id: "shop" }, "default_table_expiration_ms", 9e9, { forbid: [1e9], pass: [null] }),
  on("google_artifact_registry_repository", { ...REPOSITORY, cleanup_policies: [older("30d"), keep(10)] }, {
    forbid: [{ cleanup_policies: [older("7d"), keep(10)] }, { cleanup_policies: [older("30d"), keep(3)] }, { cleanup_policies: [older("30d")] }],
    pass: [{ cleanup_policies: [older("5184000s"), keep(20)] }, { cleanup_policies: [older("1d")], cleanup_policy_dry_run: true }, { cleanup_policies: null }],
  }),
  amounts("google_artifact_registry_repository", { ...REPOSITORY, cleanup_policies: [older("30d")] }, "cleanup_policy_dry_run", true, { forbid: [false] }),
  amounts("google_firestore_field", FIELD, "ttl_config", null, { forbid: [[{}]] }),
  amounts("google_firestore_field", FIELD, "ttl_config", [{}], { pass: [null] }),
  on("google_firestore_database", { name: "fresh", location_id: "eur3", type: "FIRESTORE_NATIVE" }, { isNew: true, pass: [{}] }),
  on("google_firestore_field", { ...FIELD, ttl_config: [{}] }, { isNew: true, forbid: [{}], pass: [{ ttl_config: null }, { database: "fresh" }] }),
  amounts("google_bigtable_gc_policy", POLICY, "gc_rules", gc("720h"), { forbid: [gc("24h")], pass: [gc("1000h")] }),
  amounts("google_bigtable_gc_policy", POLICY, "max_version", [{ number: 5 }], { forbid: [[{ number: 1 }]], pass: [[{ number: 9 }]] }),
  amounts("google_bigtable_gc_policy", POLICY, "max_age", [{ duration: "720h" }], { forbid: [[{ duration: "24h" }]], pass: [[{ duration: "1000h" }]] }),
  on("google_bigtable_table", { name: "fresh", instance_name: "shop-main" }, { isNew: true, pass: [{}] }),
  on("google_bigtable_gc_policy", { ...POLICY, gc_rules: gc("24h") }, { isNew: true, forbid: [{}], pass: [{ table: "fresh" }, { column_family: "added" }] }),
  amounts("google_secret_manager_secret", SECRET, "ttl", "86400s", { forbid: ["60s"], pass: ["864000s"] }),
  amounts("google_secret_manager_secret", SECRET, "expire_time", null, { forbid: ["2030-01-01T00:00:00Z"] }),
  amounts("google_logging_project_bucket_config", { project: "shop", location: "global", bucket_id: "audit" }, "retention_days", 90, { forbid: [null], pass: [365] }),
  amounts("google_pubsub_topic", { name: "abc" }, "message_retention_duration", "86400s", { forbid: ["600s", null], pass: ["172800s"] }),
  amounts("google_pubsub_topic", { name: "abc" }, "message_retention_duration", null, { pass: ["600s"] }),
  amounts("google_pubsub_subscription", SUBSCRIPTION, "message_retention_duration", "86400s", { forbid: ["600s"], pass: [null] }),
  amounts("google_pubsub_subscription", SUBSCRIPTION, "expiration_policy", [{ ttl: "2678400s" }], { forbid: [[{ ttl: "864000s" }]], pass: [[{ ttl: "" }]] }),
  amounts("google_managed_kafka_topic", { topic_id: "a", cluster: "a", location: "europe-west1", replication_factor: 3 }, "configs", retention("864000000"), { forbid: [retention("1000"), null], pass: [retention("-1")] }),

  amounts("google_sql_database_instance", SQL, "settings", backups(true, 14), { warn: [backups(false, 14), backups(true, 7)], pass: [backups(true, 30)] }),
  amounts("google_alloydb_cluster", { cluster_id: "a", location: "europe-west1" }, "continuous_backup_config", recovery(14), { warn: [recovery(7)], pass: [recovery(30)] }),
  on("google_firestore_backup_schedule", { retention: "864000s", daily_recurrence: [{}] }, { warn: [{ retention: "86400s" }, DELETE], pass: [{ retention: "8640000s" }] }),
  amounts("google_spanner_database", { name: "shop", instance: "shop-main" }, "version_retention_period", "3d", { warn: ["1h"], pass: ["7d"] }),
  on("google_storage_bucket", { ...BUCKET, versioning: [{ enabled: true }] }, {
    warn: [{ versioning: [{ enabled: false }] }, { force_destroy: true }],
    pass: [{ labels: { team: "a" } }, { deletion_policy: "PREVENT" }],
  }),
  amounts("google_storage_bucket", BUCKET, "versioning", [{ enabled: false }], { pass: [[{ enabled: true }]] }),
  amounts("google_storage_bucket", BUCKET, "force_destroy", true, { pass: [false] }),
  amounts("google_secret_manager_secret", SECRET, "version_destroy_ttl", "864000s", { warn: [null], pass: ["8640000s"] }),
  on("google_compute_network", { name: "a", deletion_policy: "PREVENT" }, { warn: [{ deletion_policy: "DELETE" }], deny: [DELETE], pass: [{ deletion_policy: "ABANDON" }] }),
  amounts("google_sql_database_instance", SQL, "settings", settings({ deletion_protection_enabled: true }), { warn: [settings()] }),
  amounts("google_sql_database_instance", SQL, "settings", settings(), { pass: [settings({ deletion_protection_enabled: true })] }),
  amounts("google_kms_crypto_key_version", { crypto_key: "a" }, "state", "ENABLED", { warn: ["DISABLED"] }),
  amounts("google_kms_crypto_key_version", { crypto_key: "a" }, "state", "DISABLED", { pass: ["ENABLED"] }),
  on("google_project_iam_policy", { policy_data: "{}" }, { isNew: true, warn: [{ project: "shop" }], pass: [{ project: UNKNOWN }] }),
  on("google_workflows_workflow", { name: "a", source_contents: "a" }, { deny: [DELETE] }),
  on("google_workflows_workflow", { name: "a", source_contents: "a", deletion_protection: false }, { pass: [DELETE] }),
].flat();
