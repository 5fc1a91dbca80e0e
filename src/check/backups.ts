// Whether a delete can be undone, as far as the object's own state shows it.
import { camelCase } from "../projection/names.js";
import { overlap } from "../values/path.js";
import { childAt, itemsOf, unwrap, type Value } from "../values/value.js";
import type { PlannedResource } from "./plan.js";

/** Takes `point_in_time_recovery.enabled`. It gives undefined where the state lacks that, or it is sensitive. */
type Read = (path: string) => string | boolean | undefined;

/** A published Pulumi plugin has `pointInTimeRecovery`, and an object where Terraform has a list of one. */
function readerOf({ change, sensitive }: PlannedResource): Read {
  return (path) => {
    const names = path.split(".");
    const [first = ""] = names;
    if (sensitive.some((each) => overlap(each, [first]) || overlap(each, [camelCase(first)]))) return undefined;
    let value: Value = change.old;
    for (const name of names) {
      const parent: Value = itemsOf(value)[0] ?? value;
      value = childAt(parent, name) ?? childAt(parent, camelCase(name));
    }
    const bare = unwrap(value);
    if (typeof bare !== "object") return bare;
    return bare?.kind === "number" ? bare.text : undefined;
  };
}

function hasNoFinalSnapshot(read: Read): boolean {
  // ElastiCache and MemoryDB have no switch: they take a snapshot only if it is given a name.
  const isUnnamed = !read("final_snapshot_identifier") && !read("final_snapshot_name");
  return (
    read("skip_final_snapshot") === true ||
    read("skip_final_backup") === true ||
    read("settings.final_backup_config.enabled") === false ||
    (read("snapshot_retention_limit") !== undefined && isUnnamed)
  );
}

const DAYS_OF_BACKUPS = ["backup_retention_period", "snapshot_retention_limit", "automated_snapshot_retention_period"];
const BACKUP_SWITCHES = [
  "settings.backup_configuration.enabled",
  "backup_enabled",
  "db_backup_config.auto_backup_enabled",
];

function lackOfBackups(read: Read): string | undefined {
  if (DAYS_OF_BACKUPS.some((path) => read(path) === "0") || BACKUP_SWITCHES.some((path) => read(path) === false))
    return "it has no automated backups";
  if (read("delete_automated_backups") === true) return "its automated backups are deleted with it";
  const isOff =
    read("point_in_time_recovery.enabled") === false ||
    read("point_in_time_recovery_enablement") === "POINT_IN_TIME_RECOVERY_DISABLED";
  return isOff ? "it has no backup for point-in-time recovery" : undefined;
}

/** Undefined where the state shows no such lack. That is not to say that there is a backup. */
export function noBackupInWords(resource: PlannedResource): string | undefined {
  const read = readerOf(resource);
  // A read replica cannot have a final snapshot, and its data stays in its source. Memcached never has either.
  if (read("replicate_source_db") || read("engine") === "memcached") return undefined;
  const text = [hasNoFinalSnapshot(read) ? "there will be no final snapshot" : [], lackOfBackups(read) ?? []]
    .flat()
    .join(", and ");
  return text === "" ? undefined : `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
