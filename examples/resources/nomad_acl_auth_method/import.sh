# Nomad shows no secret, so the next apply writes those of the configuration.
terraform import nomad_acl_auth_method.sso sso
