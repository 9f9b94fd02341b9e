resource "nomad_node_group" "workers" {
  filter    = "Meta.generation == \"blue\""
  min_ready = 1

  drain {
    deadline     = "15m"
    max_parallel = 2
  }

  lifecycle {
    create_before_destroy = true
  }
}
