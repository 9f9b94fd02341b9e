terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "nomad_url" {
  description = "Nomad's public URL. Its DNS record need not exist."
  type        = string
}

variable "load_balancer" {
  description = "The host and port of the load balancer in front of Nomad."
  type        = string
}

# This stands for the resources that build the cluster. Like a real load
# balancer's name, its output is unknown until apply.
resource "terraform_data" "cluster" {
  input = var.load_balancer
}

provider "nomad" {
  address    = var.nomad_url
  connect_to = terraform_data.cluster.output
}

module "workloads" {
  source = "./workloads"

  # On destroy, the jobs stop before the cluster goes.
  depends_on = [terraform_data.cluster]
}
