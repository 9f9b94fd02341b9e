resource "nomad_dynamic_host_volume" "cache" {
  name       = "cache"
  plugin_id  = "mkdir"
  parameters = { mode = "0750" }

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }

  constraint {
    attribute = "$${attr.kernel.name}"
    value     = "linux"
  }
}
