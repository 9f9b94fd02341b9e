resource "nomad_csi_volume" "this" {
  volume_id    = "data"
  name         = "disk"
  plugin_id    = "memory"
  capacity_min = "1GiB"
  secrets_wo   = { password = "not-a-secret" }

  capability {
    access_mode     = "single-node-writer"
    attachment_mode = "file-system"
  }

  mount_options {
    mount_flags_wo = ["noatime"]
  }
}

resource "nomad_dynamic_host_volume" "this" {
  name         = "data"
  plugin_id    = "mkdir"
  capacity_max = "10GB"

  capability {
    access_mode     = "single-node-multi-writer"
    attachment_mode = "file-system"
  }
}

resource "nomad_quota_specification" "this" {
  name = "team"

  limits {
    region = "global"

    region_limit {
      cpu = 100
    }
  }
}

resource "nomad_sentinel_policy" "this" {
  name              = "rules"
  scope             = "submit-job"
  enforcement_level = "advisory"
  policy            = "main = rule { true }"
}
