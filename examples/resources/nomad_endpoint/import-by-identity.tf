import {
  to = nomad_endpoint.ready
  identity = {
    address = "https://nomad.example.com"
  }
}
