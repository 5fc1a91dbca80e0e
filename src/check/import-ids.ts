// What an import takes for a forgotten object. It is often not the stored `id`: every `random_password` has the ID
// "none", and an import of that stores "none" as the password. No schema says what it takes, so only these are known.
import { childAt } from "../values/value.js";
import type { PlannedResource } from "./plan.js";
import { redacted } from "./redact.js";

const TAKE_THEIR_ID = new Set(
  `aws_backup_vault aws_cloudwatch_log_group aws_cognito_user_pool aws_docdb_cluster aws_dynamodb_table aws_ebs_volume
   aws_ecr_repository aws_efs_file_system aws_elasticache_replication_group aws_iam_policy aws_iam_role aws_iam_user
   aws_instance aws_kms_key aws_neptune_cluster aws_rds_cluster aws_redshift_cluster aws_route53_zone aws_s3_bucket
   aws_secretsmanager_secret aws_security_group aws_sns_topic aws_sqs_queue aws_ssm_parameter aws_subnet aws_vpc
   azurerm_cosmosdb_account azurerm_key_vault azurerm_managed_disk azurerm_mssql_database azurerm_mssql_server
   azurerm_mysql_flexible_server azurerm_postgresql_flexible_server azurerm_resource_group azurerm_storage_account
   google_bigquery_dataset google_bigquery_table google_compute_disk google_storage_bucket
   random_uuid time_static`.split(/\s+/),
);

export const isImportedById = (terraformType: string): boolean => TAKE_THEIR_ID.has(terraformType);

type TextAt = (attribute: string) => string | undefined;

function withoutRegion(type: string, id: string | undefined, textAt: TextAt): string | undefined {
  if (isImportedById(type)) return id;
  // Since aws 5 its `id` is the resource ID, `db-…`, and its import takes the name.
  if (type === "aws_db_instance") return textAt("identifier");
  // Its `id` is the bare name, which an import would look for in the provider's project.
  const project = type === "google_sql_database_instance" ? textAt("project") : undefined;
  return project && id && `${project}/${textAt("name") ?? id}`;
}

/**
 * Since aws 6 an object may lie in another region than its provider's, where an import of the bare name would find
 * nothing, or another object of that name. Before that only a bucket had a `region`, and it had no `bucket_region`.
 */
function regionOf(type: string, textAt: TextAt): string | undefined {
  const isBefore6 = type === "aws_s3_bucket" && textAt("bucket_region") === undefined;
  return type.startsWith("aws_") && !isBefore6 ? textAt("region") : undefined;
}

/** Undefined unless it is known to be right, and holds no secret. */
export function importIdOf(resource: PlannedResource): string | undefined {
  const { type, old } = resource.change.terraform ?? resource.change;
  const textAt: TextAt = (attribute) => {
    const value = childAt(old, attribute);
    const isHidden = resource.sensitive.some(([first = attribute]) => first === attribute);
    return typeof value === "string" && value !== "" && !isHidden ? value : undefined;
  };
  const [id, region] = [withoutRegion(type, resource.id, textAt), regionOf(type, textAt)];
  return redacted({ ...resource, id: id && region ? `${id}@${region}` : id }).id;
}
