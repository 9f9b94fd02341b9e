package stored

import (
	"encoding/json"
	"testing"
)

func TestShownMeta(t *testing.T) {
	meta := map[string]string{"rev": "1", "a.b": "2"}
	const all = `{"a.b":"2","rev":"1"}`
	for pattern, c := range map[string]struct {
		ofGroup, ofTask string
		mayShow         bool
	}{
		"env.*":                       {"null", "null", false},
		"task[t].config.image":        {"null", "null", false},
		"task[other].meta.rev":        {"null", "null", false},
		"group[other].meta":           {"null", "null", false},
		"metadata.rev":                {"null", "null", false},
		"meta":                        {all, all, true},
		"*":                           {all, all, true},
		"group[g]":                    {all, all, true},
		"task[t]":                     {"null", all, true},
		"meta.rev":                    {`{"rev":"1"}`, `{"rev":"1"}`, true},
		"meta.a.b":                    {`{"a.b":"2"}`, `{"a.b":"2"}`, true},
		"m*.r*":                       {`{"rev":"1"}`, `{"rev":"1"}`, true},
		"meta.absent":                 {"null", "null", true},
		"group[g].task[t].meta.rev":   {"null", `{"rev":"1"}`, true},
		"group[g].meta.rev":           {`{"rev":"1"}`, "null", false},
		"group[a.b].task[t].meta.rev": {"null", "null", false},
	} {
		shown := ShownMeta{Fields: Patterns{pattern}}
		ofGroup, _ := json.Marshal(shown.Of(MetaPath("g", ""), meta))
		ofTask, _ := json.Marshal(shown.Of(MetaPath("g", "t"), meta))
		if mayShow := shown.MayShow(MetaPath("g", "t")); string(ofGroup) != c.ofGroup || string(ofTask) != c.ofTask || mayShow != c.mayShow {
			t.Errorf("%s: got %s, %s and %t", pattern, ofGroup, ofTask, mayShow)
		}
	}
	if (ShownMeta{All: true}).Of(MetaPath("g", ""), nil) == nil || (ShownMeta{}).Of(MetaPath("g", ""), meta) != nil {
		t.Error("show_values has to give an empty meta, and no argument a null one")
	}
}
