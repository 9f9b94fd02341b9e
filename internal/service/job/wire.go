package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// wireAttributes are those of an object, each still as the CLI encodes it.
type wireAttributes map[string]msgpack.RawMessage

// largeResults are the attributes that grow with the job. No rule for an unchanged job looks at them.
var largeResults = []string{"task_groups", "constraints", "periodic_config", "update_strategy", "datacenters", "allocation_ids"}

// These choose the attributes to decode.
func isSmall(name string) bool { return !slices.Contains(largeResults, name) }

func isOwnership(name string) bool {
	return slices.Contains([]string{"id", "namespace", "region", "deregister_on_destroy"}, name)
}

// decodeOnly leaves all other attributes null. It reports false for a job that is null, half migrated, or cannot be decoded.
func decodeOnly(ctx context.Context, value *tfprotov6.DynamicValue, wanted func(name string) bool) (jobModel, bool) {
	members := tfvalue.Members{}
	for name, encoded := range splitValue(value) {
		typ := resourceType().AttributeTypes[name]
		if typ == nil || !wanted(name) {
			continue
		}
		member, err := encoded.Unmarshal(typ)
		if err != nil {
			return jobModel{}, false
		}
		members[name] = member
	}
	m, err := decodeMembers(ctx, members)
	return m, err == nil && len(members) > 0 && !migrate.HasParkedGroups(members)
}

// splitValue takes either encoding: a state that is passed on without an upgrade is still JSON.
func splitValue(object *tfprotov6.DynamicValue) map[string]tfprotov6.DynamicValue {
	all := map[string]tfprotov6.DynamicValue{}
	for name, encoded := range splitWire(object.MsgPack) {
		all[name] = tfprotov6.DynamicValue{MsgPack: encoded}
	}
	var inJSON map[string]json.RawMessage
	if object.JSON != nil && json.Unmarshal(object.JSON, &inJSON) == nil {
		for name, encoded := range inJSON {
			all[name] = tfprotov6.DynamicValue{JSON: encoded}
		}
	}
	return all
}

// splitWire gives nil for what is not an object.
func splitWire(object []byte) wireAttributes {
	decoder := msgpack.NewDecoder(bytes.NewReader(object))
	size, err := decoder.DecodeMapLen()
	if err != nil || size < 0 {
		return nil
	}
	all := make(wireAttributes, size)
	for range size {
		name, nameErr := decoder.DecodeString()
		value, valueErr := decoder.DecodeRaw()
		if nameErr != nil || valueErr != nil {
			return nil
		}
		all[name] = value
	}
	return all
}

// withEdits replaces in a job those attributes in which the two models differ. Both come from decodeOnly with isSmall.
func withEdits(ctx context.Context, job *tfprotov6.DynamicValue, before, after jobModel) (*tfprotov6.DynamicValue, error) {
	edits := wireAttributes{}
	for _, field := range modelFields() {
		if !isSmall(field.name) || after.valueOf(field).Equal(before.valueOf(field)) {
			continue
		}
		value, err := after.valueOf(field).ToTerraformValue(ctx)
		if err != nil {
			return nil, err
		}
		encoded, err := tfprotov6.NewDynamicValue(value.Type(), value)
		if err != nil {
			return nil, err
		}
		edits[field.name] = encoded.MsgPack
	}
	if len(edits) == 0 {
		return job, nil
	}
	all := splitWire(job.MsgPack)
	if all == nil {
		return nil, errors.New("the job is not in MessagePack")
	}
	maps.Copy(all, edits)
	encoded, err := msgpack.Marshal(all)
	return &tfprotov6.DynamicValue{MsgPack: encoded}, err
}

// TrimProposal spares the framework five walks through results that ModifyPlan sets in any case.
func (*jobResource) TrimProposal(proposed *tfprotov6.DynamicValue) *tfprotov6.DynamicValue {
	all := splitWire(proposed.MsgPack)
	if all == nil {
		return proposed
	}
	for _, name := range largeResults {
		all[name] = msgpack.RawMessage{msgpcode.Nil}
	}
	encoded, _ := msgpack.Marshal(all) // Each part is encoded already.
	return &tfprotov6.DynamicValue{MsgPack: encoded}
}

func wireIdentity(key stored.Key) *tfprotov6.ResourceIdentityData {
	encoded, _ := msgpack.Marshal(identityOf(key)) // Plain values always encode.
	return &tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{MsgPack: encoded}}
}

// proposesPrior reports whether every argument that is set is as it was. The CLI then proposes the state itself,
// but with the write-only values, which no state has.
func proposesPrior(proposed, prior *tfprotov6.DynamicValue) bool {
	if bytes.Equal(proposed.MsgPack, prior.MsgPack) {
		return true
	}
	now, before := splitWire(proposed.MsgPack), splitWire(prior.MsgPack)
	return now.equalExcept("hcl2", before) && now.onlyBlock("hcl2").equalExcept("vars_wo", before.onlyBlock("hcl2"))
}

// equalExcept is false if either is nil.
func (w wireAttributes) equalExcept(name string, other wireAttributes) bool {
	if w == nil || len(w) != len(other) {
		return false
	}
	for key, value := range w {
		if key != name && !bytes.Equal(value, other[key]) {
			return false
		}
	}
	return true
}

// onlyBlock gives nil unless there is exactly one of that name.
func (w wireAttributes) onlyBlock(name string) wireAttributes {
	var blocks []msgpack.RawMessage
	if msgpack.Unmarshal(w[name], &blocks) != nil || len(blocks) != 1 {
		return nil
	}
	return splitWire(blocks[0])
}
