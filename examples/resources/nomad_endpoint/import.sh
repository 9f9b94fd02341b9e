# The ID is the provider's address.
terraform import nomad_endpoint.ready https://nomad.example.com
