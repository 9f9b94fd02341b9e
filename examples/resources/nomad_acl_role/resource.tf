resource "nomad_acl_policy" "nodes" {
  name      = "nodes"
  rules_hcl = "node { policy = \"write\" }"
}

resource "nomad_acl_role" "operators" {
  name = "operators"

  policy {
    name = nomad_acl_policy.nodes.name
  }
}
