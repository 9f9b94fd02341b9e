package stored

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

var jobShape = regexp.MustCompile(`"TaskGroups"`)

// Invalid reports why Nomad refuses a job. The reason must be free of the job's values.
func Invalid(reason string) *notice.Notice {
	return &notice.Notice{Summary: "Nomad refuses the job", Detail: strings.TrimSpace(reason)}
}

// An AbsentError refuses a job only because Nomad lacks its namespace or its node pool.
type AbsentError struct{ *notice.Notice }

func (e AbsentError) Unwrap() error { return e.Notice }

// Parse gives the job with its defaults filled in. The namespace serves only the ACL check.
func Parse(ctx context.Context, client cluster.Client, jobspec *spec.Spec, namespace string) (*Job, error) {
	if jobspec.JSON != nil {
		return fromJSON(jobspec.JSON)
	}
	// Without the defaults, a scaling block's omitted min would follow the count that we put in.
	return ParseHCL[*Job](ctx, client, jobspec, namespace, true)
}

// ParseHCL has Nomad parse the spec's source into a T.
func ParseHCL[T any](ctx context.Context, client cluster.Client, jobspec *spec.Spec, namespace string, withDefaults bool) (T, error) {
	parsed, err := cluster.Call[T](ctx, client, cluster.Request{
		Method: http.MethodPut, Path: "/v1/jobs/parse", Namespace: namespace, Needs: "parse-job or submit-job",
		Shape: jobShape, DryRun: true,
		Body: api.JobsParseRequest{JobHCL: jobspec.Source, Variables: jobspec.VarFile, Canonicalize: withDefaults},
	})
	if rejected, ok := errors.AsType[*cluster.RejectedError](err); ok {
		err = Invalid(jobspec.ScrubParseFailure(rejected.ParseFailure()))
	}
	return parsed, err
}

// InNamespace gives a parsed job that names this one.
func InNamespace(raw json.RawMessage, namespace string) (json.RawMessage, error) {
	var parsed Job
	if err := json.Unmarshal(raw, &parsed); err != nil {
		return nil, err
	}
	document := parsed.document()
	setField(document, "Namespace", namespace)
	return encode(document), nil
}

// Reencode gives a parsed job as the official provider does: with the fields of nomad/api's struct, in their order.
// One that uses a newer Nomad's field, which that would lose, stays as it came.
func Reencode(raw json.RawMessage) (id, text string, err error) {
	var typed api.Job
	strict := json.NewDecoder(bytes.NewReader(raw))
	strict.DisallowUnknownFields()
	if strict.Decode(&typed) == nil {
		raw = encode(typed)
	}
	var named struct{ ID string }
	err = json.Unmarshal(raw, &named)
	return named.ID, string(bytes.TrimSpace(raw)), err
}

// fromJSON sends on what the user wrote, and uses nomad/api's defaults only to foresee the result.
func fromJSON(raw []byte) (*Job, error) {
	written := &Job{}
	if err := json.Unmarshal(raw, written); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			kind, _, _ := strings.Cut(mismatch.Value, " ")
			return nil, Invalid(fmt.Sprintf("%q in the JSON jobspec must be of type %s, but is a JSON %s",
				mismatch.Field, mismatch.Type, kind))
		}
		return nil, err
	}
	document := written.document()
	if path := listWithNull(document); path != "" {
		return nil, Invalid(fmt.Sprintf("the list %q in the JSON jobspec holds a null; remove it", path))
	}
	for _, group := range children(document, "TaskGroups") {
		spellOutCount(group)
	}

	raw = encode(document)
	parsed := &Job{}
	if err := json.Unmarshal(withDefaults(raw), parsed); err != nil {
		return nil, err
	}
	parsed.raw = raw
	return parsed, nil
}

// spellOutCount writes down Nomad's defaults: count follows min, and min follows count.
func spellOutCount(group jsonObject) {
	scaling := field[jsonObject](group, "Scaling")
	count, least := field[json.Number](group, "Count"), field[json.Number](scaling, "Min")
	if count == "" {
		count = least
		if count == "" {
			count = "1"
		}
		setField(group, "Count", count)
	}
	if scaling != nil && least == "" {
		setField(scaling, "Min", count)
	}
}

// listWithNull finds what would crash Nomad's handler, which a client sees only as a lost connection.
func listWithNull(document jsonObject) (name string) {
	eachBlock("Job", document, func(_ string, block jsonObject) {
		for key, child := range block {
			if list, _ := child.([]any); slices.Contains(list, nil) && !isFreeMap(key) {
				name = key
			}
		}
	})
	return name
}

// withDefaults returns a job that nomad/api cannot handle as it is: the cluster may know better.
func withDefaults(raw []byte) (result []byte) {
	defer func() {
		if recover() != nil {
			result = raw
		}
	}()
	var typed api.Job
	if json.Unmarshal(raw, &typed) != nil {
		return raw
	}
	typed.Canonicalize()
	return encode(typed)
}
