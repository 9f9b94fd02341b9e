package migrate

import (
	"bytes"
	"cmp"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

func TestRepaired(t *testing.T) {
	for name, c := range map[string]struct{ typeName, state, want string }{
		"the official null for vars": {"nomad_job", `{"hcl2":[{"vars":null}]}`, `{"hcl2":[{"vars":{}}]}`},
		"the official vars":          {"nomad_job", `{"hcl2":[{"vars":{"a":"b"}}]}`, ""},
		"no hcl2 block":              {"nomad_job", `{"hcl2":[]}`, ""},
		"our own null for vars":      {"nomad_job", `{"drift":[],"hcl2":[{"vars":null}]}`, ""},
		"an official id with a slash": {
			"nomad_variable", `{"id":"a/@n","namespace":"n","path":"a/"}`, `{"id":"a@n","namespace":"n","path":"a/"}`,
		},
		"an official id, no namespace":  {"nomad_variable", `{"id":"a","path":"/a"}`, `{"id":"a@default","path":"/a"}`},
		"release 0's id with a slash":   {"nomad_variable", `{"id":"a/@n","modify_index":8,"namespace":"n","path":"a/"}`, ""},
		"a size that rounding has kept": {"nomad_csi_volume", `{"capacity_min":"1.0 GiB","capacity_min_bytes":1073741824}`, ""},
		"a rounded size": {
			"nomad_csi_volume", `{"capacity_min":"9.3 GiB","capacity_min_bytes":10000000000}`,
			`{"capacity_min":"` + store.Size(1e10).String() + `","capacity_min_bytes":10000000000}`,
		},
		"the official meta": {
			"nomad_job", `{"task_groups":[{"meta":{"a":"b"},"task":[{"meta":{}}]}]}`, `{"task_groups":[{"meta":null,"task":[{"meta":null}]}]}`,
		},
		"the meta of release 7": {
			"nomad_job", `{"drift":[],"replacement_warning":"A","task_groups":[{"meta":{"a":"b"}}]}`,
			`{"drift":[],"replacement_warning":"[{\"meta\":null}]","task_groups":null}`,
		},
		"that, with show_values": {
			"nomad_job", `{"drift":[],"replacement_warning":"A","show_values":true,"task_groups":[{"meta":{"a":"b"}}]}`,
			`{"drift":[],"replacement_warning":"[{\"meta\":{\"a\":\"b\"}}]","show_values":true,"task_groups":null}`,
		},
		"that, with shown_fields": {
			"nomad_job", `{"drift":[],"shown_fields":["meta.a"],"task_groups":[{"meta":{"a":"b","c":"d"}}]}`,
			`{"drift":[],"shown_fields":["meta.a"],"task_groups":[{"meta":{"a":"b"}}]}`,
		},
		"today's meta":           {"nomad_job", `{"drift":[],"preserve_fields":null,"task_groups":[{"meta":{"a":"b"}}]}`, ""},
		"a type without repairs": {"nomad_namespace", `{"name":"a"}`, ""},
		"a state that is broken": {"nomad_variable", `{"id`, ""},
		"a state that is null":   {"nomad_variable", `null`, ""},
	} {
		if got := string(repaired(c.typeName, []byte(c.state))); got != cmp.Or(c.want, c.state) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestPrivate_OpensThatOfRelease0(t *testing.T) {
	keys, _ := record.Decode(nil)
	keys.Set("blind", []byte("true"))
	keys.Set("job", []byte(`{"applied": {"vocabulary": "AQID"}, "leftovers": [{"id": "old", "namespace": "team", "region": "west"}]}`))
	Private(keys)

	if got := string(keys.Get("blind")); got != `"unreachable"` {
		t.Errorf("the blind mark is %s", got)
	}
	job, err := record.In(keys).Job()
	if err != nil {
		t.Fatal(err)
	}
	if want := stored.EncodeKnownFields([]byte{1, 2, 3}); !bytes.Equal(job.Applied.KnownFields, want) {
		t.Errorf("the known fields are %v, want %v", job.Applied.KnownFields, want)
	}
	if len(job.Leftovers) != 1 || job.Leftovers[0].Key != (stored.Key{ID: "old", Namespace: "team", Region: "west"}) {
		t.Errorf("the leftovers are %+v", job.Leftovers)
	}
}

func TestReshape_TakesAnObjectForAListOfOneBlock(t *testing.T) {
	blocks := tftypes.List{ElementType: tftypes.Object{AttributeTypes: map[string]tftypes.Type{"fs_type": tftypes.String}}}
	for old, want := range map[string]string{`{"fs_type": "ext4"}`: `[{"fs_type":"ext4"}]`, `{}`: `[]`, `null`: `null`} {
		if got := string(reshape([]byte(old), blocks)); got != want {
			t.Errorf("%s: got %s", old, got)
		}
	}
}

func TestPrivate_JoinsWhatSaysHowARunEnded(t *testing.T) {
	for old, want := range map[string]record.Run{
		`{"unfinished":true}`:                                   {Outcome: record.Open},
		`{"unfinished":true,"failed":true}`:                     {Outcome: record.Failed},
		`{"unwatched":true,"in_doubt":"abc"}`:                   {Outcome: record.SucceededLate, InDoubt: "abc"},
		`{"elsewhere":true}`:                                    {Site: record.OtherCluster},
		`{"run":{"outcome":"open"},"written":{"unfinished":1}}`: {Outcome: record.Open},
	} {
		keys, _ := record.Decode(nil)
		keys.Set("job", []byte(old))
		Private(keys)
		if job, err := record.In(keys).Job(); err != nil || job.Run != want {
			t.Errorf("%s: got %+v, %v", old, job.Run, err)
		}
	}
}
