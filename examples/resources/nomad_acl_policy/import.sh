terraform import nomad_acl_policy.web web
