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

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

var resourceType = sync.OnceValue(func() tftypes.Object {
	object, _ := resourceSchema().Type().TerraformType(context.Background()).(tftypes.Object)
	return object
})

// A wireJob is the few attributes that the shortcut looks at, decoded without the framework.
type wireJob struct {
	ID         *string           `msgpack:"id"`
	Namespace  *string           `msgpack:"namespace"`
	Region     *string           `msgpack:"region"`
	Drift      []string          `msgpack:"drift"`
	Changes    []string          `msgpack:"changes"`
	Files      map[string]string `msgpack:"files"`
	HCL2       []wireHCL2        `msgpack:"hcl2"`
	Jobspec    string            `msgpack:"jobspec"`
	JSON       bool              `msgpack:"json"`
	ShowValues bool              `msgpack:"show_values"`

	ReplacementWarning string `msgpack:"replacement_warning"`

	Detach               *bool `msgpack:"detach"`
	DeregisterOnDestroy  *bool `msgpack:"deregister_on_destroy"`
	DeregisterOnIDChange *bool `msgpack:"deregister_on_id_change"`
	PreserveCounts       *bool `msgpack:"preserve_counts"`
	PreserveResources    *bool `msgpack:"preserve_resources"`
	RunOnce              *bool `msgpack:"run_once"`
	RerunIfDead          *bool `msgpack:"rerun_if_dead"`
	ReadAllocationIDs    *bool `msgpack:"read_allocation_ids"`
}

type wireHCL2 struct {
	Vars    map[string]*string `msgpack:"vars"`
	VarsWO  map[string]*string `msgpack:"vars_wo"`
	AllowFS bool               `msgpack:"allow_fs"`
	BaseDir string             `msgpack:"base_dir"`
}

// decodeWire gives nil if the job is null, or one of these attributes is unknown.
func decodeWire(value *tfprotov6.DynamicValue) (decoded *wireJob) {
	if value == nil || msgpack.Unmarshal(value.MsgPack, &decoded) != nil {
		return nil
	}
	return decoded
}

// model has only the job's key, its drift and its switches.
func (w *wireJob) model() (m jobModel) {
	text, on := types.StringPointerValue, types.BoolPointerValue
	m.ID, m.Namespace, m.Region = text(w.ID), text(w.Namespace), text(w.Region)
	m.Drift = tfvalue.ListValue(w.Drift)
	m.PreserveCounts, m.RunOnce = on(w.PreserveCounts), on(w.RunOnce)
	m.defaultedSwitches = defaultedSwitches{
		Detach: on(w.Detach), DeregisterOnDestroy: on(w.DeregisterOnDestroy), DeregisterOnIDChange: on(w.DeregisterOnIDChange),
		PreserveResources: on(w.PreserveResources), RerunIfDead: on(w.RerunIfDead), ReadAllocationIDs: on(w.ReadAllocationIDs),
	}
	return m
}

// loadJobspec gives nil for one that does not load. The long way says why.
func (w *wireJob) loadJobspec() *spec.Spec {
	hcl2 := w.hcl2()
	jobspec, _ := spec.Load(spec.Input{
		Text: w.Jobspec, JSON: w.JSON, Vars: withoutNulls(hcl2.Vars), SecretVars: withoutNulls(hcl2.VarsWO),
		AllowFS: hcl2.AllowFS, BaseDir: hcl2.BaseDir, ShowValues: w.ShowValues,
	})
	return jobspec
}

func withoutNulls(values map[string]*string) map[string]*string {
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(_ string, value *string) bool { return value == nil })
	return values
}

func (w *wireJob) hcl2() wireHCL2 {
	if len(w.HCL2) == 0 {
		return wireHCL2{}
	}
	return w.HCL2[0]
}

// isNull is false for what cannot be decoded.
func isNull(value *tfprotov6.DynamicValue) bool {
	null, err := value.IsNull()
	return null && err == nil
}

func wireIdentity(key stored.Key) *tfprotov6.ResourceIdentityData {
	encoded, _ := msgpack.Marshal(identityOf(key)) // Plain values always encode.
	return &tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{MsgPack: encoded}}
}

// wireAttributes are still as the CLI encodes them.
type wireAttributes map[string]msgpack.RawMessage

func wireValue[T string | bool | []string](value T) msgpack.RawMessage {
	encoded, _ := msgpack.Marshal(value) // A plain value always encodes.
	return encoded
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
		name, _ := decoder.DecodeString()
		if all[name], err = decoder.DecodeRaw(); err != nil {
			return nil
		}
	}
	return all
}

// over gives the job with these attributes replaced. It has to be one that decodeWire takes.
func (w wireAttributes) over(value *tfprotov6.DynamicValue) *tfprotov6.DynamicValue {
	all := splitWire(value.MsgPack)
	maps.Copy(all, w)
	encoded, _ := msgpack.Marshal(all)
	return &tfprotov6.DynamicValue{MsgPack: encoded}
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

// proposesPrior reports whether every argument that is set is as it was. The CLI then proposes the state itself,
// but with the write-only values, which no state has.
func proposesPrior(proposed, prior *tfprotov6.DynamicValue) bool {
	if bytes.Equal(proposed.MsgPack, prior.MsgPack) {
		return true
	}
	now, before := splitWire(proposed.MsgPack), splitWire(prior.MsgPack)
	return now.equalExcept("hcl2", before) && now.onlyBlock("hcl2").equalExcept("vars_wo", before.onlyBlock("hcl2"))
}

// recordIn reports false if there is none.
func recordIn(private session.WirePrivate) (remembered deploy.Record, ok bool) {
	plain, err := record.Unpack(private[recordKey])
	return remembered, err == nil && json.Unmarshal(plain, &remembered) == nil
}
