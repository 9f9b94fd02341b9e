job "[[ meta "pack.name" . ]]-api" {
  group "api" {
    [[ template "task" . ]]
  }
}
