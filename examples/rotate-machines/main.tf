# Replaces two machines under two running services, in one apply. Client agents on loopback stand for the machines, on Linux.
#
#   nomad agent -config=server.hcl -data-dir="$(mktemp -d)" &
#   terraform init
#   terraform apply
#   terraform apply -var generation=2 -var image=bad   # fails, and the old machines go on serving
#   terraform apply -var generation=3
#   terraform destroy

terraform {
  required_providers {
    nomad = { source = "terraformprovidernomad/nomad" }
  }
}

variable "generation" {
  description = "Raise it by one to replace the machines."
  type        = number
  default     = 1
}

variable "image" {
  description = "What new machines boot from. On a bad one, the web server does not start."
  default     = "good"
}

variable "nomad_address" {
  default = "http://127.0.0.1:4646"
}

variable "server" {
  description = "Where the clients find the server."
  default     = "127.0.0.1:4647"
}

variable "ports" {
  description = "One for each agent, of three generations."
  type        = list(number)
  default     = [4701, 4702, 4703, 4704, 4705, 4706]
}

variable "web_server" {
  description = "A command that serves HTTP on the port that is added as its last argument."
  type        = list(string)
  default     = ["python3", "-m", "http.server", "--bind", "127.0.0.1"]
}

provider "nomad" {
  address = var.nomad_address
}

# In a cloud, this is an instance. Here the generation is in the key, since Terraform runs no destroy
# provisioner in a replacement under create_before_destroy.
resource "terraform_data" "machine" {
  for_each = { for index in range(2) : "${var.generation}-${index}" => index }
  input    = abspath("${path.module}/.terraform/machines/${each.key}")

  provisioner "local-exec" {
    command = "sh '${path.module}/machine.sh' start"
    environment = {
      DISK   = self.output
      IMAGE  = var.image
      NAME   = "worker-${each.value}"
      PORT   = var.ports[var.generation % 3 * 2 + each.value]
      SERVER = var.server
    }
  }

  provisioner "local-exec" {
    when        = destroy
    command     = "sh '${path.module}/machine.sh' stop"
    environment = { DISK = self.output }
  }

  lifecycle {
    create_before_destroy = true
  }
}

# A new machine has the name of the one that it replaces. The argument machine tells them apart.
resource "nomad_node" "worker" {
  count   = 2
  name    = "worker-${count.index}"
  machine = terraform_data.machine["${var.generation}-${count.index}"].id
  meta    = { role = "web" }

  drain {
    deadline = "5m"

    # This service has one allocation, so it gets a second before the first stops.
    surge = ["admin"]
  }

  lifecycle {
    create_before_destroy = true
  }
}

resource "nomad_job" "service" {
  for_each   = { web = 2, admin = 1 }
  depends_on = [nomad_node.worker]
  detach     = false
  jobspec    = file("${path.module}/service.nomad.hcl")

  hcl2 {
    vars = { name = each.key, count = each.value, command = jsonencode(var.web_server) }
  }
}
