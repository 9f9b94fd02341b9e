package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
)

var jobAttributeTypes = sync.OnceValue(func() map[string]tftypes.Type {
	var resp resource.SchemaResponse
	(*jobResource)(nil).Schema(context.Background(), resource.SchemaRequest{}, &resp)
	object, _ := resp.Schema.Type().TerraformType(context.Background()).(tftypes.Object)
	return object.AttributeTypes
})

// A wireJob is a nomad_job whose attributes are still as the CLI encoded them.
type wireJob map[string]msgpack.RawMessage

// splitJob gives nil for anything but a known object.
func splitJob(value *tfprotov6.DynamicValue) wireJob {
	if value == nil {
		return nil
	}
	decoder := msgpack.NewDecoder(bytes.NewReader(value.MsgPack))
	size, err := decoder.DecodeMapLen()
	if err != nil || size != len(jobAttributeTypes()) {
		return nil
	}
	split := make(wireJob, size)
	for range size {
		name, err := decoder.DecodeString()
		if err == nil {
			split[name], err = decoder.DecodeRaw()
		}
		if err != nil {
			return nil
		}
	}
	return split
}

// arguments decodes all but the facts that do not say where the job is.
func (w wireJob) arguments() attributes {
	if w == nil {
		return nil
	}
	decoded := make(attributes, len(w))
	for name, typ := range jobAttributeTypes() {
		if _, isFact := jobFacts[name]; isFact && name != "id" && name != "namespace" && name != "region" {
			continue
		}
		value, err := (&tfprotov6.DynamicValue{MsgPack: w[name]}).Unmarshal(typ)
		if err != nil {
			return nil
		}
		decoded[name] = value
	}
	return decoded
}

// with encodes the job with these attributes replaced.
func (w wireJob) with(values map[string]any) *tfprotov6.DynamicValue {
	// Plain values always encode.
	for name, value := range values {
		w[name], _ = msgpack.Marshal(value)
	}
	encoded, _ := msgpack.Marshal(w)
	return &tfprotov6.DynamicValue{MsgPack: encoded}
}

func hasJobsAttributes(state []byte) bool {
	var members map[string]json.RawMessage
	if json.Unmarshal(state, &members) != nil {
		return false
	}
	for name := range members {
		if jobAttributeTypes()[name] == nil {
			return false
		}
	}
	return len(members) == len(jobAttributeTypes())
}

// wirePrivate is private state as the framework encodes it. Another provider's has no keys.
type wirePrivate map[string][]byte

func splitPrivate(data []byte) (private wirePrivate) {
	if json.Unmarshal(data, &private) != nil {
		return nil
	}
	return private
}

func (p wirePrivate) isBlind() bool { return len(p[blindKey]) > 0 }

// calmRecord gives the record, unless the last refresh was blind.
func (p wirePrivate) calmRecord() (record deploy.Record, ok bool) {
	ok = !p.isBlind() && json.Unmarshal(p[recordKey], &record) == nil
	return record, ok
}

func (p wirePrivate) blind() []byte {
	p[blindKey] = []byte(blindMark)
	data, _ := json.Marshal(p) // It holds only bytes.
	return data
}
