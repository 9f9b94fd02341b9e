job "*" {
  meta {
    team = "shop"
  }

  group "*" {
    task "*" {
      env {
        LOG_FORMAT = "json"
      }
    }

    task "log-shipper" {
      driver = "docker"

      lifecycle {
        hook    = "poststart"
        sidecar = true
      }

      config {
        image = "registry.example.invalid/log-shipper:2.1"
      }
    }
  }
}
