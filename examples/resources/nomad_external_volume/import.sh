# The ID is VOLUME_ID or VOLUME_ID@NAMESPACE.
terraform import nomad_external_volume.database database@default
