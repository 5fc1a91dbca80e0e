import { amounts, DELETE, on, UNKNOWN } from "./real-plans.js";

const GROUP = "/subscriptions/00000000-0000-4000-8000-000000000002/resourceGroups/shop";
const idOf = (path) => `${GROUP}/providers/Microsoft.${path}`;
const PLACED = { name: "shop123", resource_group_name: "shop", location: "westeurope" };

const redis = (more = {}) => [{ clustering_policy: "OSSCluster", eviction_policy: "NoEviction", ...more }];
const DEPLOYMENT = { name: "a", resource_group_name: "shop", template_content: '{"resources":[]}' };
const regions = (...names) => names.map((location, failover_priority) => ({ location, failover_priority }));
const COSMOS = { ...PLACED, offer_type: "Standard", consistency_policy: [{ consistency_level: "Session" }] };
const CONTAINER = {
  name: "a",
  resource_group_name: "shop",
  account_name: "shop123",
  database_name: "a",
  partition_key_paths: ["/id"],
};
const ACCOUNT = { storage_account_id: idOf("Storage/storageAccounts/shop123") };
const blobs = (base_blob, filters = {}, enabled = true) => [
  {
    name: "a",
    enabled,
    filters: [{ blob_types: ["blockBlob"], prefix_match: ["logs/"], ...filters }],
    actions: [{ base_blob: [base_blob] }],
  },
];
const after = (days) => ({ delete_after_days_since_modification_greater_than: days });
const COOL = { tier_to_cool_after_days_since_modification_greater_than: 10 };
const TABLE = { name: "AppTraces", workspace_id: idOf("OperationalInsights/workspaces/shop123") };
const QUEUE = { name: "ab", namespace_id: idOf("ServiceBus/namespaces/shop123") };
const daily = (count) => [{ count }];
const versioned = (versioning_enabled, days) => [{ versioning_enabled, delete_retention_policy: [{ days }] }];

// biome-ignore format: a table
export const AZURERM_CASES = [
  amounts("azurerm_managed_redis", { ...PLACED, sku_name: "Balanced_B3" }, "default_database", redis(), {
    stored: { id: idOf("Cache/redisEnterprise/shop123") },
    forbid: [null, redis({ clustering_policy: "EnterpriseCluster" }), redis({ module: [{ name: "RedisJSON" }] })],
    pass: [redis({ eviction_policy: "AllKeysLRU" })],
  }),
  on("azurerm_resource_group_template_deployment", { ...DEPLOYMENT, deployment_mode: "Incremental" }, { forbid: [{ deployment_mode: "Complete" }], pass: [{ template_content: "{}" }] }),
  on("azurerm_resource_group", { name: "fresh", location: "westeurope" }, { isNew: true, pass: [{}] }),
  on("azurerm_resource_group_template_deployment", { ...DEPLOYMENT, deployment_mode: "Complete" }, { isNew: true, forbid: [{}], pass: [{ deployment_mode: "Incremental" }, { resource_group_name: "fresh" }] }),
  amounts("azurerm_cosmosdb_account", COSMOS, "geo_location", regions("westeurope", "northeurope"), {
    forbid: [regions("westeurope")],
    pass: [regions("West Europe", "North Europe", "eastus")],
  }),

  amounts("azurerm_storage_management_policy", ACCOUNT, "rule", blobs(after(30)), {
    forbid: [blobs(after(7)), blobs(after(0)), blobs(after(30), { prefix_match: null }), blobs(after(30), { blob_types: ["blockBlob", "appendBlob"] })],
    pass: [blobs(after(60)), blobs(COOL), blobs({ ...after(30), ...COOL }), blobs(after(1), {}, false), blobs(after(30), { prefix_match: ["logs/old/"] })],
  }),
  on("azurerm_storage_management_policy", { ...ACCOUNT, rule: blobs(after(30)) }, { isNew: true, forbid: [{}], pass: [{ rule: blobs(COOL) }, { storage_account_id: UNKNOWN }] }),
  amounts("azurerm_log_analytics_workspace", { ...PLACED, sku: "PerGB2018" }, "retention_in_days", 90, { forbid: [30], pass: [180] }),
  on("azurerm_log_analytics_workspace_table", { ...TABLE, retention_in_days: 90, total_retention_in_days: 365 }, {
    forbid: [{ total_retention_in_days: 180 }],
    pass: [{ retention_in_days: 30 }, { total_retention_in_days: 730 }],
  }),
  amounts("azurerm_kusto_database", { ...PLACED, cluster_name: "shop123" }, "soft_delete_period", "P1Y", { forbid: ["P31D"], pass: ["P400D", null] }),
  amounts("azurerm_cosmosdb_sql_container", CONTAINER, "default_ttl", -1, { forbid: [60], pass: [null] }),
  amounts("azurerm_cosmosdb_sql_container", CONTAINER, "analytical_storage_ttl", 600, { forbid: [60], pass: [-1] }),
  amounts("azurerm_eventhub", { name: "a", namespace_id: idOf("EventHub/namespaces/shop123"), partition_count: 1 }, "message_retention", 3, { forbid: [1], pass: [7] }),
  amounts("azurerm_servicebus_queue", QUEUE, "default_message_ttl", "P14D", { forbid: ["PT1H"], pass: ["P30D"] }),
  amounts("azurerm_servicebus_queue", QUEUE, "auto_delete_on_idle", "P14D", { forbid: ["PT1H"], pass: ["P30D"] }),
  amounts("azurerm_container_registry", { ...PLACED, sku: "Premium" }, "retention_policy_in_days", 30, { forbid: [7], pass: [null] }),

  amounts("azurerm_mssql_database", { name: "a", server_id: idOf("Sql/servers/shop123") }, "short_term_retention_policy", [{ retention_days: 14 }], { warn: [[{ retention_days: 7 }]], pass: [[{ retention_days: 35 }]] }),
  amounts("azurerm_mssql_database", { name: "a", server_id: idOf("Sql/servers/shop123") }, "long_term_retention_policy", [{ weekly_retention: "P1Y" }], { warn: [[{ weekly_retention: "P4W" }]] }),
  amounts("azurerm_postgresql_flexible_server", PLACED, "backup_retention_days", 14, { warn: [7], pass: [35] }),
  amounts("azurerm_backup_policy_vm", { name: "abc", resource_group_name: "shop", recovery_vault_name: "shop123", backup: [{ frequency: "Daily", time: "23:00" }] }, "retention_daily", daily(30), { warn: [daily(7)], pass: [daily(60)] }),
  amounts("azurerm_storage_account", { ...PLACED, account_tier: "Standard", account_replication_type: "LRS" }, "blob_properties", versioned(true, 14), { warn: [versioned(false, 14), versioned(true, 7)], pass: [versioned(true, 30)] }),
  amounts("azurerm_recovery_services_vault", { ...PLACED, sku: "Standard" }, "immutability", "Unlocked", { warn: ["Disabled"], pass: ["Locked"] }),
  on("azurerm_management_lock", { name: "a", scope: GROUP, lock_level: "CanNotDelete" }, { warn: [DELETE, { scope: `${GROUP}2` }], pass: [{ notes: "Why." }] }),
].flat();
