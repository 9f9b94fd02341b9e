package generic

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

type diskOfNomad struct {
	SizeMB       uint64
	Name, Secret string
}

type lookupModel struct {
	diskOfNomad
	JobID, Region string
	Name          []string
	Exists        *bool
	Tags          []string
	Meta          map[string]string
	Disk          *diskOfNomad
}

func TestLookup_FieldsBecomeAttributes(t *testing.T) {
	const unset = `"name": [], "size_mb": 0, "exists": null, "tags": [], "meta": {}, "disk": []`
	for name, c := range map[string]struct {
		config string
		read   func(*lookupModel)
		want   string
	}{
		"only a nil pointer is null": {`{}`, func(*lookupModel) {}, `{"region": "", ` + unset + `}`},
		"an argument reaches its field, and stays as it was written": {
			`{"job_id": "api"}`, func(m *lookupModel) { m.Region, m.JobID = m.JobID, "other" },
			`{"job_id": "api", "region": "api", ` + unset + `}`,
		},
		"a struct is a list of one, a set has no repeats, and the model's own field hides an embedded one": {
			`{"region": "west"}`,
			func(m *lookupModel) {
				m.diskOfNomad = diskOfNomad{SizeMB: 1<<63 + 1, Name: "hidden", Secret: "hidden"}
				m.Name, m.Exists, m.Tags = []string{"a", "a"}, new(false), []string{"b", "b"}
				m.Meta, m.Disk = map[string]string{"k": "v"}, &diskOfNomad{Name: "data", Secret: "hidden"}
			},
			`{"region": "west", "name": ["a", "a"], "size_mb": 9223372036854775809, "exists": false, "tags": ["b"], "meta": {"k": "v"},
			  "disk": [{"name": "data"}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			lookup := Lookup[lookupModel]{
				Attributes: map[string]schema.Attribute{"job_id": tfschema.PlainString("-"), "region": Defaulted("-")},
				Results:    Results{"name": "-", "size_mb": "-", "exists": "-", "tags": "-", "meta": "-", "disk": "-", "disk.name": "-"},
				Sets:       []string{"tags"},
				Read: func(_ context.Context, _ cluster.Client, m *lookupModel) (*notice.Notice, error) {
					c.read(m)
					return nil, nil
				},
			}
			built := lookup.dataSourceSchema()
			valueOf := func(text string) tftypes.Value {
				value, err := tfprotov6.RawState{JSON: []byte(text)}.Unmarshal(built.Type().TerraformType(t.Context()))
				if err != nil {
					t.Fatal(err)
				}
				return value
			}

			got, _, err := lookup.read(t.Context(), nil, cluster.Client{}, tfsdk.Config{Schema: built, Raw: valueOf(c.config)})
			if want := valueOf(c.want); err != nil || !got.Equal(want) {
				t.Errorf("got %v and the error %v, want %v", got, err, want)
			}
		})
	}
}
