package generic

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"path"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

// AdoptState serves a moved block from another provider's resource of the same type, and from any provider's of a former type.
func AdoptState(typeName string, former ...string) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		target := resp.TargetState.Schema
		readable := req.SourceTypeName == typeName && req.SourceSchemaVersion <= target.GetVersion() || slices.Contains(former, req.SourceTypeName)
		// OpenTofu gives only the last part of the address.
		if !readable || path.Base(req.SourceProviderAddress) != "nomad" {
			return
		}
		state, err := readOlderState(req.SourceRawState, target.Type().TerraformType(ctx))
		if err != nil {
			resp.Diagnostics.AddError("The state cannot be moved", "It is not that of a "+typeName+": "+err.Error()+". Use a removed block and an import block.")
			return
		}
		resp.TargetState.Raw = state
		if req.SourcePrivate != nil {
			resp.TargetPrivate = req.SourcePrivate
		}
	}}}
}

// upgraders open each version of the schema before the current one.
func upgraders(current schema.Schema) map[int64]resource.StateUpgrader {
	all := map[int64]resource.StateUpgrader{}
	for version := range current.Version {
		all[version] = resource.StateUpgrader{StateUpgrader: func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
			var err error
			if resp.State.Raw, err = readOlderState(req.RawState, current.Type().TerraformType(ctx)); err != nil {
				resp.Diagnostics.AddError("The state cannot be upgraded", session.Sentence(err.Error())+` Remove the resource with "terraform state rm", and import it.`)
			}
		}}
	}
	return all
}

// readOlderState allows for what changes between versions of a schema: attributes come and go,
// and a block that there is at most one of turns from a list into an object, or back.
func readOlderState(raw *tfprotov6.RawState, typ tftypes.Type) (tftypes.Value, error) {
	if raw == nil || raw.JSON == nil {
		return tftypes.Value{}, errors.New("the state is in the form of Terraform 0.11")
	}
	reshaped := tfprotov6.RawState{JSON: reshape(raw.JSON, typ)}
	return reshaped.UnmarshalWithOpts(typ, tfprotov6.UnmarshalOpts{ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true}})
}

// reshape leaves alone what it cannot make fit, such as a list of two for an object, so that decoding reports it.
func reshape(data json.RawMessage, typ tftypes.Type) json.RawMessage {
	var elements []json.RawMessage
	isList := bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) && json.Unmarshal(data, &elements) == nil
	var fields map[string]json.RawMessage
	isObject := json.Unmarshal(data, &fields) == nil && fields != nil

	var element tftypes.Type
	switch typ := typ.(type) {
	case tftypes.List:
		element = typ.ElementType
	case tftypes.Set:
		element = typ.ElementType
	case tftypes.Object:
		switch {
		case isList && len(elements) == 0:
			return json.RawMessage("null")
		case isList && len(elements) == 1:
			return reshape(elements[0], typ)
		case isObject:
			for name, field := range fields {
				fields[name] = reshape(field, typ.AttributeTypes[name])
			}
			data, _ = json.Marshal(fields) // It came from JSON.
		}
	}
	if element == nil || !isList && !isObject {
		return data
	}
	if isObject {
		if elements = []json.RawMessage{}; len(fields) > 0 {
			elements = append(elements, data)
		}
	}
	for i := range elements {
		elements[i] = reshape(elements[i], element)
	}
	data, _ = json.Marshal(elements) // It came from JSON.
	return data
}
