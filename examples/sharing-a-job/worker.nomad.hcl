job "worker" {
  group "worker" {
    task "server" {
      driver = "docker"

      config {
        image = "registry.example.com/worker:1"
      }

      resources {
        memory = 64
      }
    }
  }
}
