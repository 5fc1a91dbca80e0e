terraform {
  source = "../../modules/store"
}

inputs = {
  folder = "${dirname(get_terragrunt_dir())}/out/orders"
}
