vault {
  enabled = true
  address = "https://vault.example.com:8200"

  default_identity {
    aud = ["vault.io"]
    ttl = "1h"
  }
}
