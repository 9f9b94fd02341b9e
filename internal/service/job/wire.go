package job

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/holder"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
)

var resourceType = sync.OnceValue(func() tftypes.Object {
	object, _ := resourceSchema().Type().TerraformType(context.Background()).(tftypes.Object)
	return object
})

// A wireJob is the few attributes that the shortcut looks at, decoded without the framework.
type wireJob struct {
	ID        *string           `msgpack:"id"`
	Namespace *string           `msgpack:"namespace"`
	Region    *string           `msgpack:"region"`
	Drift     []string          `msgpack:"drift"`
	Changes   []string          `msgpack:"changes"`
	Files     map[string]string `msgpack:"files"`
	HCL2      []wireHCL2        `msgpack:"hcl2"`

	ReplacementWarning string `msgpack:"replacement_warning"`

	Detach               *bool `msgpack:"detach"`
	DeregisterOnDestroy  *bool `msgpack:"deregister_on_destroy"`
	DeregisterOnIDChange *bool `msgpack:"deregister_on_id_change"`
	PreserveCounts       *bool `msgpack:"preserve_counts"`
	PreserveResources    *bool `msgpack:"preserve_resources"`
	RerunIfDead          *bool `msgpack:"rerun_if_dead"`
	ReadAllocationIDs    *bool `msgpack:"read_allocation_ids"`
}

type wireHCL2 struct {
	Vars    map[string]*string `msgpack:"vars"`
	VarsWO  map[string]*string `msgpack:"vars_wo"`
	AllowFS bool               `msgpack:"allow_fs"`
}

// decodeWire gives nil if the job is null, or one of these attributes is unknown.
func decodeWire(value *tfprotov6.DynamicValue) (decoded *wireJob) {
	if value == nil || msgpack.Unmarshal(value.MsgPack, &decoded) != nil {
		return nil
	}
	return decoded
}

// model has only the job's key and its defaulted switches.
func (w *wireJob) model() (m model) {
	text, on := types.StringPointerValue, types.BoolPointerValue
	m.ID, m.Namespace, m.Region = text(w.ID), text(w.Namespace), text(w.Region)
	m.defaultedSwitches = defaultedSwitches{
		Detach: on(w.Detach), DeregisterOnDestroy: on(w.DeregisterOnDestroy), DeregisterOnIDChange: on(w.DeregisterOnIDChange),
		PreserveCounts: on(w.PreserveCounts), PreserveResources: on(w.PreserveResources),
		RerunIfDead: on(w.RerunIfDead), ReadAllocationIDs: on(w.ReadAllocationIDs),
	}
	return m
}

func (w *wireJob) hcl2() wireHCL2 {
	if len(w.HCL2) == 0 {
		return wireHCL2{}
	}
	return w.HCL2[0]
}

func (w *wireJob) identity() *tfprotov6.ResourceIdentityData {
	encoded, _ := msgpack.Marshal(identityOf(w.model().key())) // Plain values always encode.
	return &tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{MsgPack: encoded}}
}

// wireAttributes are still as the CLI encodes them.
type wireAttributes map[string]msgpack.RawMessage

func wireValue[T string | bool | []string](value T) msgpack.RawMessage {
	encoded, _ := msgpack.Marshal(value) // A plain value always encodes.
	return encoded
}

// over gives the job with these attributes replaced. It has to be one that decodeWire takes.
func (w wireAttributes) over(value *tfprotov6.DynamicValue) *tfprotov6.DynamicValue {
	decoder := msgpack.NewDecoder(bytes.NewReader(value.MsgPack))
	size, _ := decoder.DecodeMapLen()
	all := make(wireAttributes, size)
	for range size {
		name, _ := decoder.DecodeString()
		all[name], _ = decoder.DecodeRaw()
	}
	maps.Copy(all, w)
	encoded, _ := msgpack.Marshal(all)
	return &tfprotov6.DynamicValue{MsgPack: encoded}
}

// hasOurAttributes reports whether a state has just the attributes of the schema.
func hasOurAttributes(state []byte) bool {
	var members map[string]json.RawMessage
	if json.Unmarshal(state, &members) != nil {
		return false
	}
	for name := range members {
		if resourceType().AttributeTypes[name] == nil {
			return false
		}
	}
	return len(members) == len(resourceType().AttributeTypes)
}

// wirePrivate is private state as the framework encodes it. Another provider's has no keys.
type wirePrivate map[string][]byte

func splitPrivate(data []byte) (private wirePrivate) {
	if json.Unmarshal(data, &private) != nil {
		return nil
	}
	return private
}

func (p wirePrivate) blindness() lifecycle.Blindness {
	return lifecycle.Blindness(p[lifecycle.BlindKey])
}

// record reports false if there is none.
func (p wirePrivate) record() (record deploy.Record, ok bool) {
	ok = json.Unmarshal(p[recordKey], &record) == nil
	return record, ok
}

// holder gives the resource's holder ID, and makes one if it has none.
func (p wirePrivate) holder() (id string) {
	if json.Unmarshal(p[holderKey], &id) != nil || id == "" {
		id = holder.NewID()
		p[holderKey], _ = json.Marshal(id) // A string always encodes.
	}
	return id
}

func (p wirePrivate) encode() []byte {
	data, _ := json.Marshal(p) // It holds only bytes.
	return data
}
