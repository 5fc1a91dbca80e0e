rules:
  - resource:
      - "kubernetes:core/v1:Namespace"
      - kubernetes_namespace
      - kubernetes_namespace_v1
    then: deny
    because: All that is in it goes with it, also what no plan shows.

  - resource:
      - "kubernetes:core/v1:PersistentVolumeClaim"
      - "kubernetes:core/v1:PersistentVolumeClaimList"
      - kubernetes_persistent_volume_claim
      - kubernetes_persistent_volume_claim_v1
    then: deny
    because: It is a disk or file system, and its files are deleted with it.

  - resource:
      - "kubernetes:core/v1:PersistentVolume"
      - "kubernetes:core/v1:PersistentVolumeList"
      - kubernetes_persistent_volume
      - kubernetes_persistent_volume_v1
    then: deny
    because: It is a disk or file system. Its claim loses it, and its files may go too unless its policy is `Retain`.

  - resource: "kubernetes:apiextensions.k8s.io/*:CustomResourceDefinition"
    then: deny
    because: Every object of its kind is deleted with it.

  # By default a stateful set leaves its claims behind.
  - resource:
      - kubernetes_stateful_set
      - kubernetes_stateful_set_v1
    if: >-
      "Delete" in pluck(old, "spec.persistent_volume_claim_retention_policy.when_deleted")
    then: deny
    because: Its volumes are deleted with it.

  - resource: "kubernetes:apps/*:StatefulSet"
    if: >-
      "Delete" in pluck(old, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted")
    then: deny
    because: Its volumes are deleted with it.

  - resource: kubernetes_manifest
    if: >-
      pluck(old, ["manifest.kind", "object.kind"]).exists(kind,
        kind in ["Namespace", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition"]) ||
      "Delete" in pluck(old, "manifest.spec.persistentVolumeClaimRetentionPolicy.whenDeleted")
    then: deny
    because: It is a volume, or takes along what is in it or of its kind.
