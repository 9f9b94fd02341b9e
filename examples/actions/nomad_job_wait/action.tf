# terraform apply -invoke=action.nomad_job_wait.example
action "nomad_job_wait" "example" {
  config {
    job_id  = "web"
    timeout = "15m"
  }
}
