# A provider's own protection, for any provider. Each name is there as Terraform and as Pulumi spell it.
rules:
  # Under `skip_destroy` or `ABANDON` the provider sends no delete, so the protection does not come into it.
  - resource: "*"
    if: >-
      lowers(old, null, [
        "deletion_protection", "deletionProtection", "deletion_protection_enabled", "deletionProtectionEnabled",
        "enable_deletion_protection", "enableDeletionProtection", "delete_protection", "deleteProtection",
        "delete_protection_state", "deleteProtectionState", "termination_protection", "terminationProtection",
        "termination_protection_enabled", "terminationProtectionEnabled", "enable_drop_protection", "enableDropProtection",
        "is_delete_protected", "isDeleteProtected", "is_delete_protection_enabled", "isDeleteProtectionEnabled",
        "terraform_deletion_protection", "terraformDeletionProtection"]) &&
      old.skip_destroy != true && old.skipDestroy != true &&
      old.deletion_policy != "ABANDON" && old.deletionPolicy != "ABANDON"
    then: deny
    because: &protected >-
      Its own deletion protection is on, so the apply would delete what depends on it and then fail. Turn the protection
      off in a run of its own first.

  # On a launch template, `disable_api_termination` protects only the instances.
  - resource: [aws_instance, "aws-native:ec2:Instance"]
    if: (old.disable_api_termination == true || old.disableApiTermination == true) && old.force_destroy != true
    then: deny
    because: Its termination protection is on. Turn that off in a run of its own first.

  - resource: "google_*"
    if: old.deletion_policy == "PREVENT"
    then: deny
    because: *protected

  - resource: [google_sql_database_instance, oci_mysql_mysql_db_system]
    if: >-
      true in pluck(old, ["settings.deletion_protection_enabled", "deletion_policy.is_delete_protected"]) &&
      !("ABANDON" in pluck(old, "deletion_policy"))
    then: deny
    because: *protected

  - resource: "*"
    change:
      [
        deletion_protection,
        deletionProtection,
        deletion_protection_enabled,
        deletionProtectionEnabled,
        enable_deletion_protection,
        enableDeletionProtection,
        delete_protection,
        deleteProtection,
        delete_protection_state,
        deleteProtectionState,
        termination_protection,
        terminationProtection,
        termination_protection_enabled,
        terminationProtectionEnabled,
        enable_drop_protection,
        enableDropProtection,
        is_delete_protected,
        isDeleteProtected,
        is_delete_protection_enabled,
        isDeleteProtectionEnabled,
        terraform_deletion_protection,
        terraformDeletionProtection,
        disable_api_termination,
        disableApiTermination,
      ]
    if: >-
      lowers(old, new, [
        "deletion_protection", "deletionProtection", "deletion_protection_enabled", "deletionProtectionEnabled",
        "enable_deletion_protection", "enableDeletionProtection", "delete_protection", "deleteProtection",
        "delete_protection_state", "deleteProtectionState", "termination_protection", "terminationProtection",
        "termination_protection_enabled", "terminationProtectionEnabled", "enable_drop_protection", "enableDropProtection",
        "is_delete_protected", "isDeleteProtected", "is_delete_protection_enabled", "isDeleteProtectionEnabled",
        "terraform_deletion_protection", "terraformDeletionProtection", "disable_api_termination", "disableApiTermination"])
    then: forbid
    only-warn: true
    because: Its deletion protection is turned off, so the provider will no longer refuse to delete it.
