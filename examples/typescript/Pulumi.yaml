name: example
description: A password and a settings file, from two Terraform providers
runtime: nodejs
