variable "datacenters" {
  type    = list(string)
  default = ["*"]
}

job "web" {
  datacenters = var.datacenters

  group "web" {
    update { min_healthy_time = "1s" }

    task "server" {
      driver = "raw_exec"
      config {
        command = "/bin/sleep"
        args    = ["3600"]
      }
    }
  }
}
