# The ID is VOLUME_ID or VOLUME_ID@NAMESPACE.
terraform import nomad_csi_volume_registration.database database@default
