variable "edition" {
  type    = string
  default = "1"
}

module "store" {
  source  = "../../modules/store"
  folder  = "../out/orders"
  edition = var.edition
}
