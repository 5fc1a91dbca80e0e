variable "edition" {
  type    = string
  default = "1"
}

module "store" {
  source  = "../../modules/store"
  folder  = "../out/sandbox"
  edition = var.edition
}
