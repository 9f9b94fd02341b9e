package migrate

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

// Movers serve a moved block from another provider's resource of the same type, and from any provider's of a former type.
func Movers(typeName string, former ...string) []resource.StateMover {
	move := func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		target := resp.TargetState.Schema
		sameType := req.SourceTypeName == typeName && req.SourceSchemaVersion <= target.GetVersion()
		// OpenTofu gives only the last part of the address.
		isNomad := path.Base(req.SourceProviderAddress) == "nomad"
		if !isNomad || !sameType && !slices.Contains(former, req.SourceTypeName) {
			return
		}
		state, err := readOlderState(typeName, req.SourceRawState, target.Type().TerraformType(ctx))
		if err != nil {
			resp.Diagnostics.AddError("The state cannot be moved",
				fmt.Sprintf("The state is not that of a %s: %v. Use a removed block and an import block.", typeName, err))
			return
		}
		resp.TargetState.Raw = state
		if req.SourcePrivate != nil {
			resp.TargetPrivate = req.SourcePrivate
		}
	}
	return []resource.StateMover{{StateMover: move}}
}

// Upgraders open each version of the schema before the current one.
func Upgraders(typeName string, current schema.Schema) map[int64]resource.StateUpgrader {
	upgrade := func(ctx context.Context, req resource.UpgradeStateRequest, resp *resource.UpgradeStateResponse) {
		state, err := readOlderState(typeName, req.RawState, current.Type().TerraformType(ctx))
		if err != nil {
			resp.Diagnostics.AddError("The state cannot be upgraded",
				notice.Sentence(err.Error())+` Remove the resource with "terraform state rm", and import it.`)
			return
		}
		resp.State.Raw = state
	}
	all := map[int64]resource.StateUpgrader{}
	for version := range current.Version {
		all[version] = resource.StateUpgrader{StateUpgrader: upgrade}
	}
	return all
}

// IsCurrent reports whether a state needs no migration, because it has this version and just these attributes.
func IsCurrent(req *tfprotov6.UpgradeResourceStateRequest, version int64, typ tftypes.Object) bool {
	var all attributes
	if req.Version != version || req.RawState == nil || json.Unmarshal(req.RawState.JSON, &all) != nil {
		return false
	}
	return maps.EqualFunc(all, typ.AttributeTypes, func(json.RawMessage, tftypes.Type) bool { return true })
}

// readOlderState allows for what changes between versions of a schema: attributes come and go,
// and a block that there is at most one of turns from a list into an object, or back.
func readOlderState(typeName string, raw *tfprotov6.RawState, typ tftypes.Type) (tftypes.Value, error) {
	if raw == nil || raw.JSON == nil {
		return tftypes.Value{}, errors.New("the state is in the form of Terraform 0.11")
	}
	reshaped := tfprotov6.RawState{JSON: reshape(repaired(typeName, raw.JSON), typ)}
	return reshaped.UnmarshalWithOpts(typ, tfprotov6.UnmarshalOpts{
		ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true},
	})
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
			data = encode(fields)
		}
	}
	if element == nil || !isList && !isObject {
		return data
	}
	if isObject {
		elements = []json.RawMessage{}
		if len(fields) > 0 {
			elements = append(elements, data)
		}
	}
	for i := range elements {
		elements[i] = reshape(elements[i], element)
	}
	return encode(elements)
}
