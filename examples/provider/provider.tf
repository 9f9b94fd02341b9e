terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "nomad_address" {
  type = string
}

# The address may come from another resource, and Nomad need not exist at plan.
# The token comes from NOMAD_TOKEN.
provider "nomad" {
  address = var.nomad_address
}
