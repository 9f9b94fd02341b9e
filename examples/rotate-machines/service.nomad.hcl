variable "command" {
  type = list(string)
}

variable "name" {
  type = string
}

variable "count" {
  type = number
}

job "service" {
  id   = var.name
  name = var.name

  constraint {
    attribute = "${meta.role}"
    value     = "web"
  }

  spread {
    attribute = "${node.unique.id}"
  }

  group "web" {
    count = var.count

    # The time for callers to learn that an allocation is leaving, before it stops.
    shutdown_delay = "3s"

    # A drain moves one at a time, and the next only when this one's check has passed.
    migrate {
      max_parallel     = 1
      min_healthy_time = "2s"
    }

    # A task that ends is replaced, not restarted, so a bad machine shows at once.
    restart {
      attempts = 0
    }

    update {
      min_healthy_time = "1s"
    }

    network {
      port "http" {}
    }

    service {
      name     = var.name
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
        command = "/bin/sh"
        args    = concat(["-c", "test ${meta.image} != bad && exec \"$@\"", "sh"], var.command, ["${NOMAD_PORT_http}"])
      }

      resources {
        cpu    = 50
        memory = 64
      }
    }
  }
}
