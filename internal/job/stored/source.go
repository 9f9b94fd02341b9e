package stored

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
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// SecretNote is stored in place of the source of a job that has write-only variables. Jobs that are deployed have this very text.
const SecretNote = "# Terraform does not store this job's source, because it has write-only variables.\n"

// ErrSecret means that any jobspec for the job would hold the values of write-only variables.
var ErrSecret = errors.New("the job has write-only variables")

// Recover gives a jobspec for the live job: its stored source if that is shown to yield it, or else JSON.
func Recover(ctx context.Context, client cluster.Client, live *Job) (spec.Input, error) {
	input, err := storedInput(ctx, client, live)
	return orJSON(ctx, client, live, input, err)
}

// SourceOrJSON is Recover for a token that may only read. It does not check that the stored source yields the job.
func SourceOrJSON(ctx context.Context, client cluster.Client, live *Job) (spec.Input, error) {
	input, err := readSource(ctx, client, live)
	return orJSON(ctx, client, live, input, err)
}

// orJSON takes what has come of reading the stored source.
func orJSON(ctx context.Context, client cluster.Client, live *Job, input spec.Input, err error) (spec.Input, error) {
	if cluster.IsUnavailable(err) || ctx.Err() != nil {
		return spec.Input{}, cmp.Or(err, ctx.Err())
	}
	if err == nil {
		return input, nil
	}
	if err := checkNoSecretNote(ctx, client, live); err != nil {
		return spec.Input{}, err
	}
	return spec.Input{Text: live.AsJobspec(), JSON: true}, nil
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

// readSource gives the jobspec that Nomad keeps beside the live job, with its variables.
func readSource(ctx context.Context, client cluster.Client, live *Job) (spec.Input, error) {
	source, err := getSource(ctx, client, live.Key(), live.Version)
	if err != nil {
		return spec.Input{}, err
	}
	input := spec.Input{Text: source.Source, JSON: source.Format == "json", Vars: map[string]*string{}}
	vars := map[string]string{}
	if !input.JSON && source.Variables != "" {
		vars, err = spec.VarsFromFile(source.Source, source.Variables)
		if err != nil {
			return input, err
		}
	}
	if !input.JSON {
		maps.Copy(vars, source.VariableFlags)
	}
	for name, text := range vars {
		input.Vars[name] = &text
	}
	return input, checkNotInherited(ctx, client, live, source)
}

func storedInput(ctx context.Context, client cluster.Client, live *Job) (spec.Input, error) {
	input, err := readSource(ctx, client, live)
	if err != nil {
		return input, err
	}
	jobspec, err := spec.Load(input)
	if err != nil {
		return input, err
	}
	parsed, err := Parse(ctx, client, jobspec, live.Namespace)
	if err != nil {
		return input, err
	}
	if named := jobspec.Namespace.Value; parsed.ID != live.ID || named != "" && named != live.Namespace {
		return input, errStale
	}
	if same, err := (Change{Key: live.Key(), Job: parsed, Spec: jobspec}).resembles(ctx, client, live); !same {
		return input, errors.Join(err, errStale)
	}
	return input, nil
}

// checkNotInherited catches the edits that Nomad's diff does not show.
func checkNotInherited(ctx context.Context, client cluster.Client, live *Job, source Submission) error {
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
		edited := len(version.Fingerprint().Edits(live, Preserve{})) > 0
		sameVariables := older.Variables == source.Variables && maps.Equal(older.VariableFlags, source.VariableFlags)
		if edited && older.Source == source.Source && sameVariables {
			return errStale
		}
	}
	return nil
}

func getSource(ctx context.Context, client cluster.Client, key Key, version uint64) (Submission, error) {
	request := key.Request("/submission")
	request.Query = url.Values{"version": {strconv.FormatUint(version, 10)}}
	return cluster.Call[Submission](ctx, client, request)
}

// AsJobspec gives the job as JSON. It keeps zero values, because Nomad's default for an omitted one is often not zero.
func (j *Job) AsJobspec() string {
	document := j.document()
	delete(field[jsonObject](document, "Meta"), RetryKey)
	for _, group := range children(document, "TaskGroups") {
		// The autoscaler chose it, and a later jobspec with another count would pass for an edit.
		if field[jsonObject](group, "Scaling") != nil {
			delete(group, "Count")
		}
	}
	eachBlock("Job", document, dropBookkeeping)
	text, _ := json.MarshalIndent(document, "", "  ") // It came from JSON.
	return string(text) + "\n"
}

func dropBookkeeping(name string, block jsonObject) {
	maps.DeleteFunc(block, func(key string, child any) bool {
		return child == nil || key != "Count" && slices.Contains(bookkeeping[name], key)
	})
}
