namespace "shop" {
  capabilities = [
    "read-job",
    "list-jobs",
    "submit-job", # also stops and purges
    "read-logs",  # for failure_log_lines
    "host-volume-read",
    "host-volume-create",
    "host-volume-delete",
    "csi-read-volume",
    "csi-list-volume",
    "csi-write-volume", # also deletes
    "csi-mount-volume",
  ]

  variables {
    path "nomad/jobs/*" { capabilities = ["read", "write", "destroy"] }
  }
}

# A job may mount only the host volumes that are named here.
host_volume "shop-*" {
  policy = "write"
}

# For CSI volumes.
plugin {
  policy = "read"
}
