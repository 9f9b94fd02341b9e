variable "release" {
  type = string
}

variable "volume" {
  type = string
}

job "api" {
  update {
    auto_revert       = true
    min_healthy_time  = "4s"
    progress_deadline = "0s" # the first unhealthy allocation fails the rollout
  }

  group "api" {
    restart {
      attempts = 0
      mode     = "fail"
    }

    volume "data" {
      type        = "host"
      source      = var.volume
      access_mode = "single-node-multi-writer"
    }

    task "server" {
      driver = "raw_exec"

      # This stands for the server, whose release 2 needs a setting that the job lacks.
      config {
        command = "/bin/sh"
        args    = ["-c", "if [ $RELEASE = 2 ]; then echo 'FATAL: QUEUE_URL is not set' >&2; exit 3; fi; exec sleep 3600"]
      }

      env {
        RELEASE = var.release
      }

      template {
        destination = "secrets/stripe.env"
        data        = "STRIPE_URL={{ with nomadVar \"nomad/jobs/api\" }}{{ .stripe_url }}{{ end }}"
        env         = true
      }

      resources {
        cpu    = 20
        memory = 32
      }
    }
  }
}
