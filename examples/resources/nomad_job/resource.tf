# A service whose count belongs to an autoscaler.
resource "nomad_job" "web" {
  jobspec         = file("${path.module}/web.nomad.hcl")
  preserve_counts = true
  detach          = false
  depends_on      = [nomad_job.migrate]

  hcl2 {
    vars = { datacenters = jsonencode(["dc1"]) }
  }
}

# A migration that has to succeed first, and runs once for each version of it.
resource "nomad_job" "migrate" {
  wait_for_completion = true
  run_once            = true

  jobspec = <<-EOT
    job "migrate" {
      type = "batch"

      group "migrate" {
        task "migrate" {
          driver = "raw_exec"
          config {
            command = "/bin/echo"
            args    = ["schema 42"]
          }
        }
      }
    }
  EOT
}
