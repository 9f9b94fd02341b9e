variable "release" {
  type = string
}

job "api" {
  group "api" {
    task "server" {
      driver = "docker"

      config {
        image = "registry.example.invalid/api:${var.release}"
      }

      resources {
        memory = 256
      }
    }
  }
}
