variable "bad" { default = "" }
resource "terraform_data" "a" { input = var.bad == "first" ? file("nope${var.bad}") : "x" }
resource "terraform_data" "b" {
  input = terraform_data.a.id
  lifecycle {
precondition {
    condition = var.bad != "pre"
    error_message = "no"
  } 
  }
}
resource "terraform_data" "c" { input = var.bad == "mid" ? file("nope${terraform_data.a.id}") : "x" }
resource "terraform_data" "none" { count = 0 }
output "o" { value = var.bad == "out" ? file("nope${terraform_data.a.id}") : "x" }
