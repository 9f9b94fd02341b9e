package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec"
)

// Nomad's default limit. It drops a longer source, and then shows that of version 0.
const maxSource = 1_000_000

// SecretNote is stored in place of the source of a job that has write-only variables. Jobs that are deployed have this very text.
const SecretNote = "# Terraform does not store this job's source, because it has write-only variables.\n"

// ErrSecret means that any jobspec for the job would hold the values of write-only variables.
var ErrSecret = errors.New("the job has write-only variables")

// Source is the text that Nomad keeps beside a job for its UI.
// Variables go in as a var file, because each read corrupts stored VariableFlags.
type Source struct {
	Source, Format, Variables string
	VariableFlags             map[string]string `json:",omitempty"`
}

// sourceOf always gives a text, since a register without one inherits version 0's.
func sourceOf(spec *jobspec.Spec) Source {
	switch {
	case spec.Secret:
		return Source{Format: "hcl2", Source: SecretNote}
	case len(spec.Source)+len(spec.VarFile) > maxSource:
		return Source{Format: "hcl2", Source: "# Terraform does not store this job's source, because it is over Nomad's limit.\n"}
	case spec.JSON != nil:
		return Source{Format: "json", Source: spec.Source}
	}
	return Source{Format: "hcl2", Source: spec.Source, Variables: spec.VarFile}
}

// Recover gives a jobspec for the live job: its stored source if that is shown to yield it, or else JSON.
func Recover(ctx context.Context, client cluster.Client, live *Job) (jobspec.Input, error) {
	input, err := storedInput(ctx, client, live)
	if cluster.IsUnavailable(err) || ctx.Err() != nil {
		return jobspec.Input{}, cmp.Or(err, ctx.Err())
	}
	if err == nil {
		return input, nil
	}
	if err := checkNoSecretNote(ctx, client, live); err != nil {
		return jobspec.Input{}, err
	}
	return jobspec.Input{Text: live.AsJobspec(), JSON: true}, nil
}

// checkNoSecretNote looks at each version that Nomad keeps, since a scale or a register without a source leaves the values in the job.
func checkNoSecretNote(ctx context.Context, client cluster.Client, live *Job) error {
	history, err := versions(ctx, client, live.Key())
	if err != nil {
		return err
	}
	for _, version := range history {
		switch source, err := getSource(ctx, client, live.Key(), version.Version); {
		case source.Source == SecretNote:
			return ErrSecret
		case err != nil && !errors.Is(err, cluster.ErrNotFound):
			return err
		}
	}
	return nil
}

var errStale = errors.New("the stored source is that of another version")

func storedInput(ctx context.Context, client cluster.Client, live *Job) (jobspec.Input, error) {
	source, err := getSource(ctx, client, live.Key(), live.Version)
	if err != nil {
		return jobspec.Input{}, err
	}
	input := jobspec.Input{Text: source.Source, JSON: source.Format == "json", Vars: map[string]*string{}}
	if !input.JSON {
		vars, err := jobspec.VarsFromFile(source.Source, source.Variables)
		if err != nil {
			return input, err
		}
		maps.Copy(vars, source.VariableFlags)
		for name, text := range vars {
			input.Vars[name] = &text
		}
	}
	spec, err := jobspec.Load(input)
	if err != nil {
		return input, err
	}
	parsed, err := Parse(ctx, client, spec, live.Namespace)
	if err != nil {
		return input, err
	}
	if named := spec.Namespace.Value; parsed.ID != live.ID || named != "" && named != live.Namespace {
		return input, errStale
	}
	if same, err := (Change{Key: live.Key(), Job: parsed, Spec: spec}).resembles(ctx, client, live); !same {
		return input, errors.Join(err, errStale)
	}
	return input, checkNotInherited(ctx, client, live, source)
}

// checkNotInherited catches the edits that Nomad's diff does not show.
func checkNotInherited(ctx context.Context, client cluster.Client, live *Job, source Source) error {
	if live.Version == 0 {
		return nil
	}
	history, err := versions(ctx, client, live.Key())
	if err != nil {
		return err
	}
	for _, version := range history {
		if version.Stop || SameButForCounts(version, live) {
			continue
		}
		older, err := getSource(ctx, client, live.Key(), version.Version)
		if err != nil && !errors.Is(err, cluster.ErrNotFound) {
			return err
		}
		edited := len(version.Fingerprint().Changes(live, Preserve{})) > 0
		if edited && older.Source == source.Source && older.Variables == source.Variables && maps.Equal(older.VariableFlags, source.VariableFlags) {
			return errStale
		}
	}
	return nil
}

func getSource(ctx context.Context, client cluster.Client, key Key, version uint64) (Source, error) {
	request := key.Request("/submission")
	request.Query = url.Values{"version": {strconv.FormatUint(version, 10)}}
	return cluster.Call[Source](ctx, client, request)
}

// AsJobspec gives the job as JSON. It keeps zero values, because Nomad's default for an omitted one is often not zero.
func (j *Job) AsJobspec() string {
	document := j.document()
	delete(field[object](document, "Meta"), RetryKey)
	for _, group := range children(document, "TaskGroups") {
		// The autoscaler chose it, and a later jobspec with another count would pass for an edit.
		if field[object](group, "Scaling") != nil {
			delete(group, "Count")
		}
	}
	tidy("Job", document)
	text, _ := json.MarshalIndent(document, "", "  ") // It came from JSON.
	return string(text) + "\n"
}

func tidy(name string, value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			tidy(name, element)
		}
	case object:
		if slices.Contains(freeMaps, name) {
			return
		}
		for key, child := range value {
			if child == nil || key != "Count" && slices.Contains(bookkeeping[name], key) {
				delete(value, key)
			}
			tidy(key, child)
		}
	}
}
