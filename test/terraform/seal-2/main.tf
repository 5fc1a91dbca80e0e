terraform {
  required_providers {
    fixture = { source = "registry.terraform.io/spandrel/fixture" }
  }
}

variable "zone" { default = "1" }

resource "fixture_thing" "it" {
  name = "it"
  zone = var.zone
}

resource "fixture_thing" "audit" {
  count = var.zone == "1" ? 1 : 0
  name  = "audit"
}
