import { amounts, DELETE, on, UNKNOWN } from "./real-plans.js";

export const AWS_SETTINGS = {
  region: "us-east-1",
  access_key: "test",
  secret_key: "test",
  skip_credentials_validation: true,
  skip_requesting_account_id: true,
};

const arn = (service, path) => `arn:aws:${service}:us-east-1:123456789012:${path}`;
const TAG = { tags: { team: "a" } };

const TABLE = {
  name: "orders",
  billing_mode: "PAY_PER_REQUEST",
  hash_key: "id",
  attribute: [{ name: "id", type: "S" }],
};
const GLOBAL = { ...TABLE, stream_enabled: true, stream_view_type: "NEW_AND_OLD_IMAGES" };
const replicas = (...names) => names.map((region_name) => ({ region_name }));
const ttl = (attribute_name, enabled = true) => [{ attribute_name, enabled }];
const recovery = (enabled, recovery_period_in_days?) => [{ enabled, recovery_period_in_days }];
const DATABASE = { identifier: "orders", engine: "postgres", instance_class: "db.t3.micro", allocated_storage: 20 };

const template = (Resources) => JSON.stringify({ Resources });
const [QUEUE, ROLE] = [{ Type: "AWS::SQS::Queue" }, { Type: "AWS::IAM::Role" }];
const KEPT = { ...QUEUE, DeletionPolicy: "Retain" };

const expiry = (days, filter = { prefix: "logs/" }, more = {}) => ({
  ...{ id: "a", status: "Enabled", filter: [filter], expiration: [{ days }] },
  ...more,
});
const rule = (...rules) => ({ rule: rules });
const COLDER = { id: "b", status: "Enabled", filter: [{}], transition: [{ days: 30, storage_class: "GLACIER" }] };
const ABORT = {
  id: "c",
  status: "Enabled",
  filter: [{}],
  abort_incomplete_multipart_upload: [{ days_after_initiation: 1 }],
};
const versions = (noncurrent_days, newer_noncurrent_versions?) =>
  rule({
    id: "a",
    status: "Enabled",
    filter: [{}],
    noncurrent_version_expiration: [{ noncurrent_days, newer_noncurrent_versions }],
  });
const TEMP = { tag: [{ key: "temp", value: "yes" }] };
const both = (tags) => ({ and: [{ prefix: "logs/", tags }] });
const inline = (days, more = {}) => ({
  lifecycle_rule: [{ id: "a", enabled: true, prefix: "logs/", expiration: [{ days }], ...more }],
});

const images = (...selections) => ({
  policy: JSON.stringify({
    rules: selections.map((selection, at) => ({ rulePriority: at + 1, selection, action: { type: "expire" } })),
  }),
});
const newest = (countNumber, ...tagPrefixList) => ({
  ...(tagPrefixList.length > 0 ? { tagStatus: "tagged", tagPrefixList } : { tagStatus: "any" }),
  ...{ countType: "imageCountMoreThan", countNumber },
});
const lake = (days) => [{ region: "us-east-1", lifecycle_configuration: [{ expiration: [{ days }] }] }];
const kept = (days) => [{ magnetic_store_retention_period_in_days: days, memory_store_retention_period_in_hours: 6 }];
const backups = (delete_after) => [{ rule_name: "daily", target_vault_name: "main", lifecycle: [{ delete_after }] }];
const status = (name) => [{ status: name }];
const topicWith = (ms) => JSON.stringify({ "retention.ms": ms });
const archive = (MessageRetentionPeriod) => JSON.stringify({ MessageRetentionPeriod });

// biome-ignore format: a table
export const AWS_CASES = [
  on("aws_dynamodb_table", { ...GLOBAL, replica: replicas("eu-west-1") }, {
    forbid: [{ replica: null }, { replica: replicas("eu-west-2") }],
    pass: [{ replica: replicas("eu-west-1", "eu-west-2") }, TAG],
  }),
  amounts("aws_db_instance", DATABASE, "backup_retention_period", 7, { forbid: [0], warn: [1], pass: [14] }),
  on("aws_db_instance", DATABASE, {
    warn: [{ skip_final_snapshot: true }],
    pass: [{ instance_class: "db.t3.large", allocated_storage: 50 }, { deletion_protection: true }],
    deny: [DELETE],
  }),
  amounts("aws_cloudformation_stack", { name: "a" }, "template_body", template({ QUEUE, KEPT, ROLE }), {
    forbid: [template({ KEPT, ROLE }), "Resources:\n  ROLE:\n    Type: AWS::IAM::Role\n    Path: !Ref path\n"],
    pass: [template({ QUEUE, ROLE }), template({ QUEUE, KEPT }), "Resources:\n  QUEUE:\n    Type: AWS::SQS::Queue\n"],
  }),

  amounts("aws_cloudwatch_log_group", { name: "a" }, "retention_in_days", 30, { forbid: [1], pass: [90, 0, null] }),
  amounts("aws_cloudwatch_log_group", { name: "a" }, "retention_in_days", null, { forbid: [3653] }),
  amounts("aws_cloudwatch_event_archive", { name: "a", event_source_arn: arn("events", "event-bus/a") }, "retention_days", 30, { forbid: [1], pass: [0] }),
  amounts("aws_cloudtrail_event_data_store", { name: "abc" }, "retention_period", 90, { forbid: [7], pass: [null] }),
  amounts("aws_config_retention_configuration", {}, "retention_period_in_days", 90, { forbid: [30], pass: [100] }),
  amounts("aws_securitylake_data_lake", { meta_store_manager_role_arn: "arn:aws:iam::123456789012:role/a" }, "configuration", lake(90), { forbid: [lake(30)], pass: [lake(100)] }),
  amounts("aws_sqs_queue", { name: "a" }, "message_retention_seconds", 604800, { forbid: [60, null], pass: [1209600] }),
  amounts("aws_kinesis_stream", { name: "a", shard_count: 1 }, "retention_period", 48, { forbid: [null], pass: [72] }),
  amounts("aws_kinesis_video_stream", { name: "a" }, "tags", null, { pass: [TAG.tags] }),
  amounts("aws_kinesis_video_stream", { name: "a" }, "data_retention_in_hours", 48, { forbid: [0] }),
  amounts("aws_sns_topic", { name: "a.fifo", fifo_topic: true }, "archive_policy", archive("30"), { forbid: [archive("7"), "{}"], pass: [archive("60")] }),
  amounts("aws_msk_topic", { name: "a", cluster_arn: arn("kafka", "cluster/a/b"), partition_count: 1, replication_factor: 1 }, "configs", topicWith("-1"), { forbid: [topicWith("1000"), "{}"], pass: ['{"retention.ms":"-1","a":"b"}'] }),
  amounts("aws_dynamodb_table", TABLE, "ttl", null, { forbid: [ttl("until")] }),
  amounts("aws_dynamodb_table", TABLE, "ttl", ttl("until"), { forbid: [ttl("created")], pass: [ttl("until", false)] }),
  amounts("aws_keyspaces_table", { keyspace_name: "a", table_name: "b", schema_definition: [{ column: [{ name: "id", type: "ascii" }], partition_key: [{ name: "id" }] }] }, "default_time_to_live", 600, { forbid: [60], pass: [6000] }),
  amounts("aws_timestreamwrite_table", { database_name: "abc", table_name: "abc" }, "retention_properties", kept(90), { forbid: [kept(7)], pass: [kept(100)] }),
  amounts("aws_redshift_cluster_snapshot", { cluster_identifier: "a", snapshot_identifier: "b" }, "manual_snapshot_retention_period", 30, { forbid: [7], pass: [-1] }),

  on("aws_s3_bucket_lifecycle_configuration", { bucket: "a", ...rule(expiry(30)) }, {
    forbid: [rule(expiry(1)), rule(expiry(30, {})), rule(expiry(30, { prefix: "log" })), rule(expiry(30), { ...expiry(30, { prefix: "data/" }), id: "b" }), versions(30)],
    pass: [rule(expiry(60)), rule(expiry(30, { prefix: "logs/old/" })), rule(expiry(1, {}, { status: "Disabled" })), rule(expiry(30), COLDER), rule(ABORT, expiry(30)), rule(expiry(30, both({ a: "b" }))), rule({ ...expiry(30), id: "renamed" })],
  }),
  on("aws_s3_bucket_lifecycle_configuration", { bucket: "a", ...rule(expiry(30, TEMP)) }, {
    forbid: [rule(expiry(30, { tag: [{ key: "temp", value: "no" }] })), rule(expiry(30))],
    pass: [rule(expiry(30, both({ temp: "yes" })))],
  }),
  on("aws_s3_bucket_lifecycle_configuration", { bucket: "a", ...rule(expiry(30, both({ a: "b", c: "d" }))) }, {
    forbid: [rule(expiry(30, both({ a: "b" })))],
    pass: [rule(expiry(30, both({ a: "b", c: "d", e: "f" })))],
  }),
  on("aws_s3_bucket_lifecycle_configuration", { bucket: "a", ...rule(expiry(30, {}, { status: "Disabled" })) }, { forbid: [rule(expiry(30, {}))], pass: [DELETE] }),
  on("aws_s3_bucket_lifecycle_configuration", { bucket: "a", ...versions(30, 5) }, { forbid: [versions(7, 5), versions(30, 2)], pass: [versions(60, 9)] }),
  on("aws_s3_bucket", { bucket: "fresh" }, { isNew: true, pass: [{}] }),
  on("aws_s3_bucket_lifecycle_configuration", { bucket: "a", ...rule(expiry(1)) }, {
    isNew: true,
    forbid: [{}, versions(1)],
    pass: [{ bucket: "fresh" }, { bucket: UNKNOWN }, rule(COLDER, ABORT)],
  }),
  // The next case stores this bucket, with 30 days for `logs/`.
  on("aws_s3_bucket_lifecycle_configuration", { bucket: "abc" }, {
    isNew: true,
    forbid: [rule(expiry(1)), rule(expiry(30, {})), rule(expiry(30, { prefix: "data/" })), rule(expiry(30, TEMP)), versions(30)],
    pass: [rule(expiry(30)), rule(expiry(60, both({ a: "b" })))],
  }),
  on("aws_s3_bucket", { bucket: "abc", ...inline(30) }, {
    forbid: [inline(1), inline(30, { prefix: "" })],
    warn: [{ force_destroy: true }],
    pass: [inline(60), inline(1, { enabled: false }), inline(30, { tags: { a: "b" } }), TAG],
  }),
  on("aws_ecr_lifecycle_policy", { repository: "a", ...images(newest(100, "v"), newest(30)) }, {
    forbid: [images(newest(100, "v"), newest(3)), images(newest(30))],
    pass: [images(newest(200, "v"), newest(60)), images(newest(100, "v"))],
  }),
  on("aws_ecr_repository", { name: "fresh" }, { isNew: true, pass: [{}] }),
  on("aws_ecr_lifecycle_policy", images(newest(3)), { isNew: true, forbid: [{ repository: "a" }], pass: [{ repository: "fresh" }] }),

  amounts("aws_rds_cluster", { cluster_identifier: "a", engine: "aurora-postgresql" }, "backup_retention_period", 14, { warn: [7], pass: [21] }),
  amounts("aws_efs_backup_policy", { file_system_id: "a" }, "backup_policy", status("ENABLED"), { warn: [status("DISABLED")] }),
  amounts("aws_efs_backup_policy", { file_system_id: "a" }, "backup_policy", status("DISABLED"), { pass: [status("ENABLED")] }),
  amounts("aws_backup_plan", { name: "ab" }, "rule", backups(30), { warn: [backups(7)], pass: [backups(90)] }),
  amounts("aws_dynamodb_table", TABLE, "point_in_time_recovery", recovery(true, 14), { warn: [recovery(false), recovery(true, 7)], pass: [recovery(true, 35)] }),
  on("aws_s3_bucket_versioning", { bucket: "a", versioning_configuration: status("Enabled") }, { warn: [{ versioning_configuration: status("Suspended") }, DELETE] }),
  on("aws_s3_bucket_versioning", { bucket: "a", versioning_configuration: status("Suspended") }, { pass: [{ versioning_configuration: status("Enabled") }, DELETE] }),
  amounts("aws_ecr_repository", { name: "ab" }, "force_delete", true, { pass: [false] }),
  amounts("aws_db_instance", DATABASE, "skip_final_snapshot", true, { pass: [false] }),
  amounts("aws_kms_key", {}, "is_enabled", null, { warn: [false] }),
  amounts("aws_kms_key", {}, "is_enabled", false, { pass: [true] }),
  amounts("aws_kms_key", {}, "deletion_window_in_days", 14, { warn: [7], pass: [null] }),
  amounts("aws_secretsmanager_secret", { name: "a" }, "recovery_window_in_days", 7, { warn: [0], pass: [null] }),
  on("aws_backup_selection", { name: "a", plan_id: "a", iam_role_arn: "arn:aws:iam::123456789012:role/a", resources: [arn("rds", "db:a")] }, {
    warn: [DELETE, { resources: [arn("rds", "db:b")] }],
    pass: [{ resources: [arn("rds", "db:a"), arn("rds", "db:b")] }],
  }),
  on("aws_iam_policy_attachment", { name: "a", roles: ["a"] }, {
    isNew: true,
    warn: [{ policy_arn: "arn:aws:iam::aws:policy/ReadOnlyAccess" }],
    pass: [{ policy_arn: UNKNOWN }],
  }),

  on("aws_lb", { name: "a", subnets: ["a", "b"], enable_deletion_protection: true }, { deny: [DELETE, { name: "b" }], warn: [{ enable_deletion_protection: null }], pass: [TAG] }),
  on("aws_lb", { name: "a", subnets: ["a", "b"] }, { pass: [DELETE] }),
  amounts("aws_cognito_user_pool", { name: "a" }, "deletion_protection", "ACTIVE", { warn: ["INACTIVE"] }),
  on("aws_instance", { ami: "ami-1", instance_type: "t3.micro", disable_api_termination: true }, { deny: [DELETE] }),
  on("aws_launch_template", { name: "abc", disable_api_termination: true }, { pass: [DELETE] }),
].flat();
