resource "nomad_job" "this" {
  jobspec = <<-EOT
    job "kept" {
      update { max_parallel = 0 }
      group "g" {
        count = 2
        meta { key = "hunter2" }
        task "t" {
          driver = "raw_exec"
          meta { key = "hunter3" }
          config { command = "/bin/true" }
        }
      }
    }
  EOT
}

output "count" { value = nomad_job.this.task_groups[0].count }
