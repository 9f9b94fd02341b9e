resource "nomad_job" "hello" {
  for_each = provider::nomad::render_pack("${path.module}/hello", { greeting = "Good morning" })
  jobspec  = each.value
}
