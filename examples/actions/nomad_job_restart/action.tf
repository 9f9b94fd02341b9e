# terraform apply -invoke=action.nomad_job_restart.example
action "nomad_job_restart" "example" {
  config {
    job_id     = "api"
    groups     = ["server"]
    batch_size = 2
  }
}
