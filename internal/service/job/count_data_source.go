package job

import (
	"cmp"
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// An empty name is more likely a mistake than a wish for the default, and would give min_count.
var notEmpty = stringvalidator.LengthAtLeast(1)

// CountDataSource is nomad_job_count.
var CountDataSource = generic.NewLookup(generic.Lookup[countModel]{
	Name: "job_count", Subject: "job_id", ReadWith: readCount,
	Description: "Reads the live count of a job's group. You do not need it to keep a count through a deploy, since " +
		"`nomad_job` does that. Put a `nomad_endpoint` in `depends_on`, so that the read moves to apply whenever the plan cannot " +
		"reach Nomad.",
	Alternative: "Or set fallback_count, if a fixed number is safe while Nomad is away.",
	Timeout:     "How long to wait for Nomad. Default: `1m`, or a few seconds with `fallback_count`.",
	Attributes: map[string]schema.Attribute{
		"job_id":    tfschema.RequiredString("The job's ID.", notEmpty),
		"namespace": tfschema.PlainString("The job's namespace. Default: `default`.", notEmpty),
		"region":    tfschema.PlainString("The job's region. Default: the provider's."),
		"group":     tfschema.PlainString("The group whose count is `value`. It may be left out if the job has only one.", notEmpty),
		"min_count": tfschema.PlainNumber("The least `value`, and the value while the job or the group does not exist. Default: 0.", 0),
		"fallback_count": tfschema.PlainNumber("The `value` to give, with a warning, when the plan cannot reach Nomad. "+
			"Without this, that is an error.", 0),
		"address": tfschema.PlainString("Replaces the provider's address; its token and TLS settings still apply. "+
			"An unknown value moves the read to apply.", notEmpty),
		"secret_id": schema.StringAttribute{
			Optional: true, Sensitive: true, MarkdownDescription: "Replaces the provider's token. It is kept in state.",
		},
	},
	Results: generic.Results{
		"value":   "The group's desired count, and at least `min_count`. A stopped job keeps its count.",
		"source":  "Where `value` comes from: `live`, `min_count` or `fallback`.",
		"exists":  "Whether the job exists. Null with a fallback.",
		"stopped": "Whether the job is stopped. Null with a fallback.",
	}.WithNested("counts", "The counts of each group, by its name. Null with a fallback.", generic.Results{
		"desired": "How many allocations the group is to have.",
		"running": "How many of the group's allocations run.",
		"healthy": "How many of the group's allocations their deployment found healthy. That verdict is given once, and stays if a check " +
			"fails later. For the health of the moment, use `nomad_service` with `read_checks`.",
	}),
})

type countModel struct {
	JobID, Namespace, Region, Group string
	MinCount, FallbackCount         types.Int64
	Address, SecretID               *string
	Timeouts                        timeouts.Value

	Value           int64
	Source          string
	Exists, Stopped *bool
	Counts          *map[string]stored.Tally
}

func readCount(ctx context.Context, data session.ProviderData, provided cluster.Client, m *countModel) (*notice.Notice, error) {
	client, err := m.client(ctx, provided.Cluster())
	if err != nil {
		return nil, notice.Titled("Invalid nomad_job_count", err)
	}
	key := stored.Key{ID: m.JobID, Namespace: cmp.Or(m.Namespace, api.DefaultNamespace), Region: m.Region}
	jobs := sharedIn(data)
	scale, err := jobs.getScale(ctx, client, key)
	if cluster.IsUnavailable(err) && !m.FallbackCount.IsNull() {
		jobs.fellBack.Store(key, true)
		m.Value, m.Source = max(m.FallbackCount.ValueInt64(), m.MinCount.ValueInt64()), "fallback"
		return notice.New("Using fallback_count", "%s The count of %s is taken to be %d, which may be lower than the live one.",
			notice.Sentence(err.Error()), key, m.Value), nil
	}
	jobs.fellBack.Delete(key)
	if err != nil {
		return nil, err
	}
	if err := m.setLive(scale); err != nil {
		return nil, notice.Titled("The job has several groups", err)
	}
	return nil, nil
}

func (m *countModel) client(ctx context.Context, provided *cluster.Cluster) (cluster.Client, error) {
	nomad, err := provided.With(m.Address, m.SecretID)
	if err != nil {
		return cluster.Client{}, err
	}
	const unset = -1
	switch timeout, _ := m.Timeouts.Read(ctx, unset); {
	case timeout != unset:
		return nomad.Within(timeout), nil
	case m.FallbackCount.IsNull():
		return nomad.Within(generic.DefaultReadTimeout), nil
	}
	return nomad.ForPlan(), nil
}

// setLive takes nil for a job that does not exist.
func (m *countModel) setLive(scale *stored.Scale) error {
	desired, exists, err := scale.Desired(m.Group)
	m.Value, m.Source = desired, "live"
	if least := m.MinCount.ValueInt64(); desired < least || !exists {
		m.Value, m.Source = least, "min_count"
	}

	m.Exists, scale = new(scale != nil), cmp.Or(scale, &stored.Scale{})
	m.Stopped, m.Counts = &scale.JobStopped, &scale.TaskGroups
	return err
}
