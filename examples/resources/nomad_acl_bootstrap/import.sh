# The accessor ID. A create succeeds too, if the secret is a management token already.
terraform import nomad_acl_bootstrap.this 5e1c7a52-90b4-4d3f-8a66-2f0c9d7b41e8
