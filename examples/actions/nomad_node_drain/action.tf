# terraform apply -invoke=action.nomad_node_drain.example
action "nomad_node_drain" "example" {
  config {
    name               = "worker-1"
    deadline           = "15m"
    ignore_system_jobs = true
  }
}
