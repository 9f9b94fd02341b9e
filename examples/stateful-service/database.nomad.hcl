variable "volume" {
  type = string
}

job "database" {
  update {
    min_healthy_time = "1s"
  }

  group "database" {
    volume "data" {
      type   = "host"
      source = var.volume
    }

    network {
      port "db" {}
    }

    service {
      provider = "nomad"
      name     = "database"
      port     = "db"
    }

    task "server" {
      driver = "exec"

      # This stands for the database's server.
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }

      volume_mount {
        volume      = "data"
        destination = "/var/lib/database"
      }

      resources {
        cpu    = 20
        memory = 32
      }
    }
  }
}
