resource "nomad_job" "this" {
  jobspec = <<-EOT
    job "rolled-back" {
      priority = 60
      group "g" {
        count = 0
        task "t" {
          driver = "raw_exec"
          env { RELEASE = "1" }
          config { command = "/bin/true" }
        }
      }
    }
  EOT
}
