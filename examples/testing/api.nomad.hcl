variable "release" {
  type = string
}

variable "datacenters" {
  type = list(string)
}

job "api" {
  datacenters = var.datacenters

  update {
    auto_revert      = true
    min_healthy_time = "1s"
  }

  group "api" {
    network {
      port "http" {}
    }

    service {
      provider = "nomad"
      name     = "api"
      port     = "http"
    }

    task "server" {
      driver = "raw_exec"

      # This stands for the server.
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }

      env {
        RELEASE = var.release
      }

      resources {
        cpu    = 20
        memory = 32
      }
    }
  }
}
