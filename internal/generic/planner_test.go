package generic

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// parse reads JSON, in which "?" is an unknown value.
func parse(t *testing.T, typ tftypes.Type, text string) tftypes.Value {
	t.Helper()
	value, err := tfprotov6.RawState{JSON: []byte(text)}.Unmarshal(typ)
	acctest.Check(t, err)
	value, err = tftypes.Transform(value, func(_ *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if tfvalue.StringOf(value) == "?" {
			return tfvalue.Unknown(value), nil
		}
		return value, nil
	})
	acctest.Check(t, err)
	return value
}

func show(value tftypes.Value) string {
	var parts []string
	switch {
	case !value.IsKnown():
		return "?"
	case value.IsNull():
		return "null"
	case value.Type().Is(tftypes.String):
		return tfvalue.StringOf(value)
	case value.Type().Is(tftypes.Number):
		return strings.Trim(strings.TrimPrefix(value.String(), "tftypes.Number"), `<">`)
	case tfvalue.HasMembers(value):
		for name, member := range tfvalue.MembersOf(value) {
			if !member.IsNull() {
				parts = append(parts, name+"="+show(member))
			}
		}
	}
	for _, element := range tfvalue.ElementsOf(value) {
		parts = append(parts, show(element))
	}
	slices.Sort(parts)
	return "(" + strings.Join(parts, " ") + ")"
}

// changes lists what a plan would print.
func changes(state, plan tftypes.Value) string {
	var lines []string
	before, after := tfvalue.MembersOf(state), tfvalue.MembersOf(plan)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if show(before[name]) != show(after[name]) {
			lines = append(lines, name+"="+show(after[name]))
		}
	}
	return strings.Join(lines, " ")
}

// propose does what Terraform does before it asks the provider: an attribute that is computed and omitted keeps its prior value.
func propose(s shape, config, prior tftypes.Value) tftypes.Value {
	if s.computed && config.IsNull() {
		return prior
	}
	return s.zip(tftypes.NewAttributePath(), config, []tftypes.Value{prior},
		func(s shape, _ *tftypes.AttributePath, config tftypes.Value, others []tftypes.Value) tftypes.Value {
			return propose(s, config, others[0])
		})
}

// Each case goes through the framework, whose defaults and unknown values the planner starts from.
func TestPlanner(t *testing.T) {
	const (
		tokenState = `{"id": "accessor", "modify_index": 7, "secret_id": "secret", "name": "ci", "policies": ["a", "b"],
			"role": [{"id": "1", "name": "one"}, {"id": "2", "name": "two"}]}`
		roles       = `"role": [{"id": "2"}, {"id": "1"}]`
		tokenConfig = `{"name": "ci", "policies": ["b", "a"], ` + roles + `}`

		methodState = `{"id": "sso", "modify_index": 7, "name": "sso", "max_token_ttl": "1h", "token_name_format": "chosen",
			"config": {"client_id": "", "scopes": [], "secret_wo_version": 1}}`
		block        = `"config": {"secret_wo": "hush", "secret_wo_version": 1}`
		methodConfig = `{"name": "sso", "max_token_ttl": "1h", ` + block + `}`
	)
	edit := func(text, old, replacement string) string { return strings.Replace(text, old, replacement, 1) }
	shapes := map[string]shape{"token": newObjectType(tokenSpec).shape(), "method": newObjectType(methodSpec).shape()}
	blind := func(why phase.Sight) map[string][]byte {
		return map[string][]byte{"blind": fmt.Appendf(nil, "%q", why)}
	}
	unversioned := edit(methodConfig, `, "secret_wo_version": 1`, "")
	valueless := edit(unversioned, `"hush"`, "null")
	outdated := map[string][]byte{"outdated": []byte(`true`)}
	written := func(value, salt string) map[string][]byte {
		stored, err := json.Marshal(record.Digest{Hash: fmt.Sprintf("%x", sha256.Sum256([]byte(salt+value))), Salt: salt})
		acctest.Check(t, err)
		return map[string][]byte{"secret_wo_hash": stored}
	}
	const version = "config=(client_id= scopes=()%s) modify_index=?"

	for name, c := range map[string]struct {
		typeName, state, config string
		private                 map[string][]byte
		want                    string
	}{
		"a set in another order":            {"token", tokenState, tokenConfig, nil, ""},
		"a null in a set":                   {"token", tokenState, edit(tokenConfig, `"b",`, `"b", null,`), nil, ""},
		"an edit keeps what Nomad assigned": {"token", tokenState, edit(tokenConfig, "ci", "cd"), nil, "modify_index=? name=cd"},
		"an omitted string is empty":        {"token", tokenState, edit(tokenConfig, `"name": "ci",`, ""), nil, "modify_index=? name="},
		"an omitted set is null":            {"token", tokenState, `{"name": "ci", ` + roles + `}`, nil, "modify_index=? policies=null"},
		"a new block in a set": {
			"token", tokenState, edit(tokenConfig, `"2"`, `"3"`), nil, "modify_index=? role=((id=1 name=one) (id=3 name=?))",
		},
		"an unknown block in a set": {
			"token", tokenState, edit(tokenConfig, `"2"`, `"?"`), nil, "modify_index=? role=((id=1 name=?) (id=? name=?))",
		},
		"an outage keeps what Nomad assigned": {"token", tokenState, tokenConfig, blind(phase.Unreachable), "modify_index=?"},
		"so does an older state's blind mark": {"token", tokenState, tokenConfig, blind("true"), "modify_index=?"},
		"an unknown endpoint does not": {
			"token", tokenState, tokenConfig, blind(phase.Unknown), "id=? modify_index=? role=((id=1 name=?) (id=2 name=?)) secret_id=?",
		},

		"omitted values, and a write-only one": {"method", methodState, methodConfig, nil, ""},
		"another spelling":                     {"method", methodState, edit(methodConfig, "1h", "60m"), nil, ""},
		"a null from an older release": {
			"method", edit(methodState, `"client_id": ""`, `"client_id": null`), methodConfig, nil, "",
		},
		"a time-out needs no write": {
			"method", methodState, edit(methodConfig, "{", `{"timeouts": {"delete": "1m"},`), nil, "timeouts=(delete=1m)",
		},
		"an edit keeps what Nomad chose": {
			"method", methodState, edit(methodConfig, "1h", "2h"), nil, "max_token_ttl=2h modify_index=?",
		},
		"an unknown argument": {
			"method", methodState, edit(methodConfig, "1h", "?"), nil, "max_token_ttl=? modify_index=?",
		},
		"a new version of a write-only value": {
			"method", methodState, edit(methodConfig, `version": 1`, `version": 2`), nil,
			"config=(client_id= scopes=() secret_wo_version=2) modify_index=?",
		},
		"no version, the same value": {"method", methodState, unversioned, written("hush", "salt"), ""},
		"no version, and no salt":    {"method", methodState, unversioned, written("hush", ""), ""},
		"no version, another value": {
			"method", methodState, unversioned, written("other", "salt"), fmt.Sprintf(version, " secret_wo_version=2"),
		},
		"no version, and no digest": {"method", methodState, unversioned, nil, fmt.Sprintf(version, " secret_wo_version=2")},
		"no version, an unknown value": {
			"method", methodState, edit(unversioned, "hush", "?"), written("", ""), fmt.Sprintf(version, " secret_wo_version=?"),
		},
		"no version, and no value": {
			"method", methodState, valueless, written("hush", ""), "",
		},
		"no version, no value, and an edit": {
			"method", methodState, edit(valueless, "1h", "2h"), written("hush", ""),
			"config=(client_id= scopes=()) max_token_ttl=2h modify_index=?",
		},
		"no version, no value, and perhaps an edit": {
			"method", methodState, edit(valueless, "1h", "?"), written("hush", ""),
			"config=(client_id= scopes=() secret_wo_version=?) max_token_ttl=? modify_index=?",
		},
		"a value that goes with its version": {"method", methodState, valueless, nil, fmt.Sprintf(version, "")},
		"no version, a first value": {
			"method", edit(methodState, `version": 1`, `version": null`), unversioned, nil, fmt.Sprintf(version, " secret_wo_version=1"),
		},

		"a block that goes": {"method", methodState, `{"name": "sso", "max_token_ttl": "1h"}`, nil, "config=null modify_index=?"},
		"a new name": {
			"method", methodState, edit(methodConfig, "sso", "new"), nil, "id=new modify_index=? name=new; replaced by name",
		},
		"an unknown name":     {"method", methodState, edit(methodConfig, "sso", "?"), nil, "id=? modify_index=? name=?; replaced by name"},
		"a name that is kept": {"method", methodState, methodConfig, blind(phase.Unknown), "modify_index=?"},
		"with a leftover": {
			"method", methodState, methodConfig, map[string][]byte{"object": []byte(`{"leftovers": [{"key": {"Name": "old"}}]}`)},
			"modify_index=?",
		},
		"hidden drift":                     {"method", methodState, methodConfig, outdated, "modify_index=?"},
		"hidden drift of an ignored value": {"method", methodState, edit(methodConfig, `"hush"`, "null"), outdated, ""},
		"a read-only object":               {"method", methodState, edit(methodConfig, "sso", "fixed"), nil, "The method is built in"},
	} {
		t.Run(name, func(t *testing.T) {
			server, typ := configured(t, c.typeName)
			state, config := parse(t, typ, c.state), parse(t, typ, c.config)
			private, err := json.Marshal(c.private)
			acctest.Check(t, err)
			resp, err := server.PlanResourceChange(t.Context(), &tfprotov6.PlanResourceChangeRequest{
				TypeName: typePrefix + c.typeName, PriorPrivate: private,
				PriorState: encode(t, state), Config: encode(t, config),
				ProposedNewState: encode(t, propose(shapes[c.typeName], config, state)),
			})
			acctest.Check(t, err)
			for _, problem := range resp.Diagnostics {
				if problem.Severity == tfprotov6.DiagnosticSeverityError {
					acctest.Equal(t, problem.Detail, problem.Summary, c.want)
					return
				}
			}
			plan, err := resp.PlannedState.Unmarshal(typ)
			acctest.Check(t, err)
			got := changes(state, plan)
			for _, path := range resp.RequiresReplace {
				got += fmt.Sprint("; replaced by ", path.LastStep())
			}
			acctest.Equal(t, "the plan", got, c.want)
		})
	}
}

func encode(t *testing.T, value tftypes.Value) *tfprotov6.DynamicValue {
	t.Helper()
	encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
	acctest.Check(t, err)
	return &encoded
}

// configured has an unknown endpoint, so it makes no request.
func configured(t *testing.T, typeName string) (tfprotov6.ProviderServer, tftypes.Type) {
	t.Helper()
	server := sampleServer()
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	acctest.Check(t, err)
	_, err = server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
		Config: encode(t, parse(t, schemas.Provider.ValueType(), `{"address": "?"}`)),
	})
	acctest.Check(t, err)
	return server, schemas.ResourceSchemas[typePrefix+typeName].ValueType()
}

func TestObserve_KeepsTheSpellingOfWhatHasNotChanged(t *testing.T) {
	methods := newObjectType(methodSpec)
	state := parse(t, methods.schema().Type().TerraformType(t.Context()),
		`{"id": "sso", "modify_index": 7, "name": "sso", "max_token_ttl": "60m",
		"token_name_format": "chosen", "config": {"client_id": "ours", "secret_wo_version": 1}}`)
	for name, c := range map[string]struct {
		ttl          time.Duration
		client       string
		want, differ string
	}{
		"nothing":        {time.Hour, "ours", "", ""},
		"an attribute":   {time.Minute, "ours", "max_token_ttl=1m0s", "max_token_ttl"},
		"inside a block": {time.Hour, "theirs", "config=(client_id=theirs secret_wo_version=1)", "config.client_id"},
	} {
		observed, err := methods.observe(t.Context(), state, &store.Object[api.ACLAuthMethod]{
			Key: store.ObjectKey{Name: "sso"}, Stamp: store.ObjectStamp{ModifyIndex: 7},
			Value: api.ACLAuthMethod{
				Name: "sso", MaxTokenTTL: c.ttl, TokenNameFormat: "chosen",
				Config: &api.ACLAuthMethodConfig{OIDCClientID: c.client, OIDCClientSecret: "redacted"},
			},
		})
		acctest.Check(t, err)
		acctest.Equal(t, name, changes(state, observed), c.want)
		acctest.Equal(t, name, strings.Join(methods.differences(t.Context(), state, observed), " "), c.differ)
	}
}

func TestDecode_ModelAndSchemaMustAgree(t *testing.T) {
	misspelt := tokenSpec
	misspelt.Schema = func(ctx context.Context) schema.Schema {
		s := tokenSpec.Schema(ctx)
		s.Attributes["title"] = s.Attributes["name"]
		delete(s.Attributes, "name")
		return s
	}
	tokens := newObjectType(misspelt)
	_, err := tokens.decode(t.Context(), parse(t, tokens.schema().Type().TerraformType(t.Context()), `{}`))
	if err == nil || !strings.Contains(err.Error(), "title") {
		t.Errorf("got %v, want an error that names the attribute", err)
	}
}

func TestUpgradeState_OpensAnOlderSchemaVersion(t *testing.T) {
	for old, want := range map[string]string{
		`{"name": "a", "gone": 1, "config": [{"client_id": "b", "scopes": ["c"]}]}`: "(config=(client_id=b scopes=(c)) name=a)",
		`{"name": "a", "config": []}`:       "(name=a)",
		`{"name": "a", "config": [{}, {}]}`: "The state cannot be upgraded",
	} {
		server, typ := configured(t, "method")
		resp, err := server.UpgradeResourceState(t.Context(), &tfprotov6.UpgradeResourceStateRequest{
			TypeName: "nomad_method", Version: 0, RawState: &tfprotov6.RawState{JSON: []byte(old)},
		})
		acctest.Check(t, err)
		if len(resp.Diagnostics) > 0 {
			acctest.Equal(t, old, resp.Diagnostics[0].Summary, want)
			continue
		}
		state, err := resp.UpgradedState.Unmarshal(typ)
		acctest.Check(t, err)
		acctest.Equal(t, old, show(state), want)
	}
}

func TestPlanner_WhatNomadChoseForAnObjectThatItNamesIsUnknownOnAnotherCluster(t *testing.T) {
	definition := methodSpec
	definition.Identity = ServerAssigned()
	assigned := newObjectType(definition)
	typ := assigned.schema().Type().TerraformType(t.Context())
	state := parse(t, typ, `{"id": "uuid", "modify_index": 7, "name": "sso", "max_token_ttl": "1h", "token_name_format": "chosen"}`)
	for _, c := range []struct {
		sight        phase.Sight
		format, want string
	}{
		{phase.Unknown, "null", "id=? modify_index=? token_name_format=?"},
		{phase.Unknown, `"chosen"`, "id=? modify_index=?"},
		{phase.Unreachable, "null", "modify_index=?"},
	} {
		config := parse(t, typ, `{"name": "sso", "max_token_ttl": "1h", "token_name_format": `+c.format+`}`)
		plan, err := assigned.planUpdate(t.Context(), config, state, state, store.ObjectKey{Name: "uuid"}, marks{sight: c.sight})
		acctest.Check(t, err)
		acctest.Equal(t, string(c.sight)+c.format, changes(state, plan.value), c.want)
	}
}
