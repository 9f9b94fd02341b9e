terraform {
  required_providers {
    nomad = { source = "hashicorp/nomad" }
  }
}

provider "nomad" {
  address = "http://127.0.0.1:14646"
}

# Needs ACLs, a management token in NOMAD_TOKEN, one client with raw_exec, and the CSI plugin for tests built
# to the path below. The client had node_class "small", meta rack = "r1", some reserved resources
# and a static host volume named "static".
# outputs.json maps each output to its value. The node's attributes are cut to a sample there;
# its ID, its disk size, paths and token secrets are replaced.

resource "nomad_namespace" "shop" {
  name        = "shop"
  description = "The shop"
  meta        = { owner = "web" }
  capabilities {
    enabled_task_drivers  = ["raw_exec"]
    disabled_task_drivers = ["qemu", "docker"]
  }
}

resource "nomad_node_pool" "batch" {
  name              = "batch"
  description       = "Batch work"
  meta              = { owner = "data" }
  node_identity_ttl = "12h"
}

resource "nomad_variable" "settings" {
  path      = "shop/settings"
  namespace = nomad_namespace.shop.name
  items     = { colour = "blue", size = "3" }
}

resource "nomad_acl_policy" "read" {
  name        = "read"
  description = "Reads the default namespace"
  rules_hcl   = "namespace \"default\" { policy = \"read\" }\n"
}

resource "nomad_acl_policy" "nodes" {
  name      = "nodes"
  rules_hcl = "node { policy = \"read\" }"
}

resource "nomad_acl_role" "reader" {
  name        = "reader"
  description = "Reads"
  policy {
    name = nomad_acl_policy.read.name
  }
  policy {
    name = nomad_acl_policy.nodes.name
  }
}

resource "nomad_acl_token" "ci" {
  name           = "ci"
  type           = "client"
  policies       = [nomad_acl_policy.read.name, nomad_acl_policy.nodes.name]
  expiration_ttl = "1h"
  role {
    id = nomad_acl_role.reader.id
  }
}

resource "nomad_acl_token" "admin" {
  type       = "management"
  depends_on = [nomad_acl_token.ci]
}

resource "nomad_job" "plugin" {
  detach  = false
  jobspec = <<-EOT
    job "memory-csi" {
      group "g" {
        update { min_healthy_time = "1s" }
        task "plugin" {
          driver = "raw_exec"
          config { command = "/srv/data/memory-csi" }
          csi_plugin {
            id   = "memory"
            type = "monolith"
          }
          resources {
            cpu    = 10
            memory = 64
          }
        }
      }
    }
  EOT
}

locals {
  web = <<-EOT
    variable "replicas" { default = 2 }
    job "web" {
      group "g" {
        count = var.replicas
        update { min_healthy_time = "1s" }
        scaling {
          min = 1
          max = 5
          policy {
            cooldown = "1m"
            check "load" { query = "avg_cpu" }
          }
        }
        network {
          port "http" {}
        }
        service {
          provider = "nomad"
          name     = "web"
          port     = "http"
          tags     = ["public", "blue"]
        }
        service {
          provider = "nomad"
          name     = "bare"
        }
        task "t" {
          driver = "raw_exec"
          config {
            command = "/bin/sleep"
            args    = ["3600"]
          }
          resources {
            cpu    = 1
            memory = 10
          }
        }
      }
    }
  EOT
}

resource "nomad_job" "web" {
  detach  = false
  jobspec = local.web
}

resource "nomad_csi_volume" "disk" {
  volume_id = "disk"
  name      = "disk"
  plugin_id = data.nomad_plugin.memory.id
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_dynamic_host_volume" "bare" {
  name      = "bare"
  plugin_id = "mkdir"
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_dynamic_host_volume" "full" {
  name         = "full"
  namespace    = nomad_namespace.shop.name
  plugin_id    = "mkdir"
  capacity_min = "1GiB"
  capacity_max = "10GB"
  parameters   = { mode = "0750" }
  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }
  constraint {
    attribute = "$${meta.rack}"
    value     = "r1"
  }
}

resource "terraform_data" "ready" {
  depends_on = [
    nomad_node_pool.batch, nomad_variable.settings, nomad_acl_token.admin, nomad_job.web,
    nomad_csi_volume.disk, nomad_dynamic_host_volume.bare, nomad_dynamic_host_volume.full,
  ]
}

data "nomad_acl_policies" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_acl_policies" "prefix" {
  prefix     = "re"
  depends_on = [terraform_data.ready]
}

data "nomad_acl_policies" "none" {
  prefix     = "zz"
  depends_on = [terraform_data.ready]
}

data "nomad_acl_policy" "full" {
  name       = "read"
  depends_on = [terraform_data.ready]
}

data "nomad_acl_policy" "bare" {
  name       = "nodes"
  depends_on = [terraform_data.ready]
}

data "nomad_acl_policy" "missing" {
  name       = "zz"
  depends_on = [terraform_data.ready]
}

data "nomad_acl_role" "full" {
  id         = nomad_acl_role.reader.id
  depends_on = [terraform_data.ready]
}

data "nomad_acl_role" "missing" {
  id         = "11111111-2222-4333-8444-555555555555"
  depends_on = [terraform_data.ready]
}

data "nomad_acl_roles" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_acl_roles" "none" {
  prefix     = "reader"
  depends_on = [terraform_data.ready]
}

data "nomad_acl_token" "full" {
  accessor_id = nomad_acl_token.ci.id
  depends_on  = [terraform_data.ready]
}

data "nomad_acl_token" "bare" {
  accessor_id = nomad_acl_token.admin.id
  depends_on  = [terraform_data.ready]
}

data "nomad_acl_token" "missing" {
  accessor_id = "11111111-2222-4333-8444-555555555555"
  depends_on  = [terraform_data.ready]
}

data "nomad_acl_tokens" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_acl_tokens" "none" {
  prefix     = "11111111"
  depends_on = [terraform_data.ready]
}

data "nomad_allocations" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_allocations" "filter" {
  namespace  = "*"
  filter     = "JobID == \"memory-csi\""
  depends_on = [terraform_data.ready]
}

data "nomad_allocations" "none" {
  namespace  = "shop"
  depends_on = [terraform_data.ready]
}

data "nomad_datacenters" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_datacenters" "none" {
  prefix            = "zz"
  ignore_down_nodes = true
  depends_on        = [terraform_data.ready]
}

data "nomad_deployments" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_dynamic_host_volume" "bare" {
  id         = nomad_dynamic_host_volume.bare.id
  depends_on = [terraform_data.ready]
}

data "nomad_dynamic_host_volume" "full" {
  id         = nomad_dynamic_host_volume.full.id
  namespace  = "shop"
  depends_on = [terraform_data.ready]
}

data "nomad_job" "web" {
  job_id     = "web"
  depends_on = [terraform_data.ready]
}

data "nomad_job_parser" "plain" {
  hcl        = local.web
  depends_on = [terraform_data.ready]
}

data "nomad_job_parser" "canonical" {
  hcl          = local.web
  canonicalize = true
  variables    = "replicas = 4"
  depends_on   = [terraform_data.ready]
}

data "nomad_jwks" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_namespace" "full" {
  name       = "shop"
  depends_on = [terraform_data.ready]
}

data "nomad_namespace" "bare" {
  name       = "default"
  depends_on = [terraform_data.ready]
}

data "nomad_namespaces" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_node" "full" {
  node_id    = data.nomad_nodes.all.nodes[0].id
  depends_on = [terraform_data.ready]
}

data "nomad_node_pool" "full" {
  name       = "batch"
  depends_on = [terraform_data.ready]
}

data "nomad_node_pool" "bare" {
  name       = "default"
  depends_on = [terraform_data.ready]
}

data "nomad_node_pools" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_node_pools" "filter" {
  prefix     = "b"
  filter     = "Meta.owner == \"data\""
  depends_on = [terraform_data.ready]
}

data "nomad_node_pools" "none" {
  prefix     = "zz"
  depends_on = [terraform_data.ready]
}

data "nomad_nodes" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_nodes" "full" {
  os         = true
  resources  = true
  filter     = "Status == \"ready\""
  depends_on = [terraform_data.ready]
}

data "nomad_nodes" "none" {
  prefix     = "11111111"
  depends_on = [terraform_data.ready]
}

data "nomad_plugin" "memory" {
  plugin_id             = "memory"
  wait_for_registration = true
  wait_for_healthy      = true
  depends_on            = [nomad_job.plugin]
}

data "nomad_plugins" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_regions" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_scaling_policies" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_scaling_policies" "filter" {
  job_id     = "web"
  type       = "horizontal"
  depends_on = [terraform_data.ready]
}

data "nomad_scaling_policies" "none" {
  job_id     = "zz"
  depends_on = [terraform_data.ready]
}

data "nomad_scaling_policy" "full" {
  id         = data.nomad_scaling_policies.all.policies[0].id
  depends_on = [terraform_data.ready]
}

data "nomad_scaling_policy" "missing" {
  id         = "11111111-2222-4333-8444-555555555555"
  depends_on = [terraform_data.ready]
}

data "nomad_scheduler_config" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_service" "web" {
  service_name = "web"
  depends_on   = [terraform_data.ready]
}

data "nomad_service" "bare" {
  service_name = "bare"
  choose       = "1|key"
  depends_on   = [terraform_data.ready]
}

data "nomad_service" "missing" {
  service_name = "zz"
  depends_on   = [terraform_data.ready]
}

data "nomad_services" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_services" "none" {
  namespace  = "shop"
  depends_on = [terraform_data.ready]
}

data "nomad_variable" "full" {
  path       = "shop/settings"
  namespace  = "shop"
  depends_on = [terraform_data.ready]
}

data "nomad_volumes" "all" {
  depends_on = [terraform_data.ready]
}

data "nomad_volumes" "none" {
  namespace  = "shop"
  depends_on = [terraform_data.ready]
}

data "nomad_volumes" "host" {
  type       = "host"
  depends_on = [terraform_data.ready]
}

output "acl_policies" {
  value = {
    all    = data.nomad_acl_policies.all
    prefix = data.nomad_acl_policies.prefix
    none   = data.nomad_acl_policies.none
  }
}

output "acl_policy" {
  value = {
    full    = data.nomad_acl_policy.full
    bare    = data.nomad_acl_policy.bare
    missing = data.nomad_acl_policy.missing
  }
}

output "acl_role" {
  value = {
    full    = data.nomad_acl_role.full
    missing = data.nomad_acl_role.missing
  }
}

output "acl_roles" {
  value = {
    all  = data.nomad_acl_roles.all
    none = data.nomad_acl_roles.none
  }
}

output "acl_token" {
  sensitive = true
  value = {
    full    = data.nomad_acl_token.full
    bare    = data.nomad_acl_token.bare
    missing = data.nomad_acl_token.missing
  }
}

output "acl_tokens" {
  value = {
    all  = data.nomad_acl_tokens.all
    none = data.nomad_acl_tokens.none
  }
}

output "allocations" {
  value = {
    all    = data.nomad_allocations.all
    filter = data.nomad_allocations.filter
    none   = data.nomad_allocations.none
  }
}

output "datacenters" {
  value = {
    all  = data.nomad_datacenters.all
    none = data.nomad_datacenters.none
  }
}

output "deployments" {
  value = {
    all = data.nomad_deployments.all
  }
}

output "dynamic_host_volume" {
  value = {
    bare = data.nomad_dynamic_host_volume.bare
    full = data.nomad_dynamic_host_volume.full
  }
}

output "job" {
  value = {
    web = data.nomad_job.web
  }
}

output "job_parser" {
  value = {
    plain     = data.nomad_job_parser.plain
    canonical = data.nomad_job_parser.canonical
  }
}

output "jwks" {
  value = {
    all = data.nomad_jwks.all
  }
}

output "namespace" {
  value = {
    full = data.nomad_namespace.full
    bare = data.nomad_namespace.bare
  }
}

output "namespaces" {
  value = {
    all = data.nomad_namespaces.all
  }
}

output "node" {
  value = {
    full = data.nomad_node.full
  }
}

output "node_pool" {
  value = {
    full = data.nomad_node_pool.full
    bare = data.nomad_node_pool.bare
  }
}

output "node_pools" {
  value = {
    all    = data.nomad_node_pools.all
    filter = data.nomad_node_pools.filter
    none   = data.nomad_node_pools.none
  }
}

output "nodes" {
  value = {
    all  = data.nomad_nodes.all
    full = data.nomad_nodes.full
    none = data.nomad_nodes.none
  }
}

output "plugin" {
  value = {
    memory = data.nomad_plugin.memory
  }
}

output "plugins" {
  value = {
    all = data.nomad_plugins.all
  }
}

output "regions" {
  value = {
    all = data.nomad_regions.all
  }
}

output "scaling_policies" {
  value = {
    all    = data.nomad_scaling_policies.all
    filter = data.nomad_scaling_policies.filter
    none   = data.nomad_scaling_policies.none
  }
}

output "scaling_policy" {
  value = {
    full    = data.nomad_scaling_policy.full
    missing = data.nomad_scaling_policy.missing
  }
}

output "scheduler_config" {
  value = {
    all = data.nomad_scheduler_config.all
  }
}

output "service" {
  value = {
    web     = data.nomad_service.web
    bare    = data.nomad_service.bare
    missing = data.nomad_service.missing
  }
}

output "services" {
  value = {
    all  = data.nomad_services.all
    none = data.nomad_services.none
  }
}

output "variable" {
  sensitive = true
  value = {
    full = data.nomad_variable.full
  }
}

output "volumes" {
  value = {
    all  = data.nomad_volumes.all
    none = data.nomad_volumes.none
    host = data.nomad_volumes.host
  }
}
