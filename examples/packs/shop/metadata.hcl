pack {
  name        = "shop"
  description = "An API, and its workers."
  version     = "1.0.0"
}
