terraform {
  required_providers {
    local = { source = "hashicorp/local" }
  }
}

variable "folder" {
  type = string
}

variable "edition" {
  description = "Part of the name of the records, so a new edition replaces them."
  type        = string
  default     = "1"
}

# This stands for a database.
resource "local_sensitive_file" "records" {
  filename = "${var.folder}/records-${var.edition}"
  content  = "confidential"
}

# This stands for what uses it. The engine deletes it first when it replaces the records.
resource "local_file" "settings" {
  filename = "${var.folder}/settings"
  content  = basename(local_sensitive_file.records.filename)
}
