namespace "shop" {
  capabilities = [
    "read-job",
    "list-jobs", # many jobs in a few requests
    "parse-job", # Nomad checks each jobspec
    "plan-job",  # Nomad checks placement; leave this out before Nomad 1.11.2
    "host-volume-read",
    "csi-read-volume",
    "csi-list-volume",
  ]

  variables {
    path "nomad/jobs/*" { capabilities = ["read"] }
  }
}
