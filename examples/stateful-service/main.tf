terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "nomad_address" {
  description = "Where the cluster will be. It has Nomad 1.10 or later, and a client with the exec driver."
  type        = string
}

# This stands for the resources that build the cluster. Like a real load
# balancer's name, its output is unknown until apply.
resource "terraform_data" "cluster" {
  input = var.nomad_address
}

provider "nomad" {
  address = terraform_data.cluster.output
}

resource "nomad_endpoint" "ready" {}

# This waits for a node by itself.
resource "nomad_dynamic_host_volume" "database" {
  name       = "database"
  plugin_id  = "mkdir"
  depends_on = [nomad_endpoint.ready]

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

# The reference orders the two: destroy stops the job, and then waits for it to let go of the volume.
resource "nomad_job" "database" {
  jobspec = file("${path.module}/database.nomad.hcl")
  detach  = false

  hcl2 {
    vars = { volume = nomad_dynamic_host_volume.database.name }
  }
}

# The job has a change pending whenever Nomad is not there, so this is then read at apply.
data "nomad_service" "database" {
  service_name = "database"
  depends_on   = [nomad_job.database]
}

output "database_address" {
  value = one([for r in data.nomad_service.database.registrations : "${r.address}:${r.port}"])
}
