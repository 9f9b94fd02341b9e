# terraform apply -invoke=action.nomad_job_run_periodic.example
action "nomad_job_run_periodic" "example" {
  config {
    job_id = "backup"
  }
}
