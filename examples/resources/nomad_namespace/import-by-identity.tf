import {
  to = nomad_namespace.payments
  identity = {
    name = "payments"
  }
}
