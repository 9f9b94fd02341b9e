resource "nomad_node_pool" "build" {
  name        = "build"
  description = "Large machines for builds"
  meta        = { tier = "spot" }
}
