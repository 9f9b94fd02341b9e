resource "nomad_node" "worker" {
  name    = "worker-1"
  machine = "i-0a1b2c3d" # such as aws_instance.worker.id
  meta    = { disk = "ssd" }

  drain {
    deadline = "15m"
  }

  # New machine, new node ready, old node empty, old machine gone.
  lifecycle {
    create_before_destroy = true
  }
}
