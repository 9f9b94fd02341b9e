# terraform apply -invoke=action.nomad_job_promote.example
action "nomad_job_promote" "example" {
  config {
    job_id = "web"
  }
}
