[[ if gt (var "workers" .) 0 -]]
job "[[ meta "pack.name" . ]]-worker" {
  group "worker" {
    count = [[ var "workers" . ]]

    [[ template "task" . ]]
  }
}
[[- end ]]
