# terraform apply -invoke=action.nomad_job_dispatch.example
action "nomad_job_dispatch" "example" {
  config {
    job_id  = "restore"
    meta    = { snapshot = "latest" }
    payload = jsonencode({ tables = ["orders"] })
    timeout = "1h"
  }
}
