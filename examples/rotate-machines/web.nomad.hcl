variable "command" {
  type = list(string)
}

job "web" {
  constraint {
    attribute = "${meta.role}"
    value     = "web"
  }

  spread {
    attribute = "${node.unique.id}"
  }

  group "web" {
    count = 2

    # The time for callers to learn that an allocation is leaving, before it stops.
    shutdown_delay = "3s"

    # A drain moves one at a time, and the next only when this one's check has passed.
    migrate {
      max_parallel     = 1
      min_healthy_time = "1s"
    }

    update {
      min_healthy_time = "1s"
    }

    network {
      port "http" {}
    }

    service {
      name     = "web"
      provider = "nomad"
      port     = "http"

      check {
        type     = "http"
        path     = "/"
        interval = "1s"
        timeout  = "1s"
      }
    }

    task "server" {
      driver = "raw_exec"

      config {
        command = var.command[0]
        args    = concat(slice(var.command, 1, length(var.command)), ["${NOMAD_PORT_http}"])
      }

      resources {
        cpu    = 50
        memory = 64
      }
    }
  }
}
