package stored

import "testing"

func TestRestartsOn(t *testing.T) {
	edit, create := VariableWrite{Namespace: "default", Path: "a/b"}, VariableWrite{Namespace: "default", Path: "a/b", ComesOrGoes: true}
	own := VariableWrite{Namespace: "default", Path: "nomad/jobs/api"}
	for _, c := range []struct {
		call  string
		write VariableWrite
		want  bool
	}{
		{`nomadVar "a/b"`, edit, true},
		{"nomadVar `/a/b/`", edit, true},
		{`"a/b" | nomadVar`, edit, true},
		{`nomadVar "a/b@default.global"`, edit, true},
		{`nomadVar "a/b@other"`, edit, false},
		{`nomadVar "a/b@default.west"`, edit, false},
		{`nomadVar "a/bc"`, edit, false},
		{`nomadVar "a"`, edit, false},
		{`nomadVar "a/b"`, create, false},
		{`nomadVarExists "a/b"`, create, true},
		{`nomadVarList "a"`, create, true},
		{`nomadVarListSafe "a@*"`, edit, true},
		{`nomadVarList`, edit, true},
		{`nomadVarList ""`, edit, true},
		{`nomadVarList "b"`, edit, false},
		{`nomadVar (printf "nomad/jobs/%s" (env "NOMAD_JOB_ID"))`, own, true},
		{`nomadVar $path`, edit, false},
		{`key "a/b"`, edit, false},
	} {
		task := Task{Templates: []Template{{EmbeddedTmpl: "{{ with " + c.call + " }}{{ end }}"}}}
		job := &Job{ID: "api", Namespace: "default", Region: "global", TaskGroups: []Group{{Name: "g", Count: 1, Tasks: []Task{task}}}}
		if got := job.RestartsOn(c.write); got != c.want {
			t.Errorf("%s on %+v: got %t", c.call, c.write, got)
		}
		task.Templates[0].ChangeMode = "noop"
		if job.RestartsOn(c.write) {
			t.Errorf("%s restarts under noop", c.call)
		}
	}
}
