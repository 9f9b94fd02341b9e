job "api" {
  group "api" {
    task "server" {
      driver = "docker"

      config {
        image = "registry.example.com/api:1"
      }

      resources {
        memory = 64
      }
    }
  }
}
