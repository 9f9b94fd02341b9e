resource "nomad_node" "kept" {
  name     = "worker"
  meta     = { disk = "ssd" }
  eligible = true

  drain {
    deadline = "15m"
    surge    = ["web"]
  }
}

resource "nomad_node_group" "kept" {
  filter = "Name == \"worker\""

  drain {
    max_parallel = 2
    surge        = ["*@prod"]
  }
}
