// Package variable is nomad_variable.
package variable

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

type variableModel struct {
	ID             types.String `tfsdk:"id"`
	Path           types.String `tfsdk:"path"`
	Namespace      types.String `tfsdk:"namespace"`
	Items          types.Map    `tfsdk:"items"`
	ItemsWO        types.String `tfsdk:"items_wo"`
	ItemsWOVersion types.Int64  `tfsdk:"items_wo_version"`
	ShownItems     types.Set    `tfsdk:"shown_items"`
}

func (m *variableModel) ToAPI() (v store.Variable, err error) {
	v.Path, v.Namespace = store.TrimVariablePath(m.Path.ValueString()), cmp.Or(m.Namespace.ValueString(), api.DefaultNamespace)
	if m.ItemsWO.IsNull() {
		v.Items = tfvalue.StringMap(m.Items)
		return v, nil
	}
	v.Items, err = parseItems(m.ItemsWO.ValueString())
	if err != nil {
		return v, fmt.Errorf("items_wo %w", err)
	}
	return v, nil
}

func (m *variableModel) FromAPI(v store.Variable) {
	m.Path, m.Namespace = types.StringValue(v.Path), types.StringValue(v.Namespace)
	if m.contentIsWriteOnly() {
		m.Items = types.MapNull(types.StringType)
	} else {
		m.Items = tfvalue.MapValue(v.Items)
	}
}

// contentIsWriteOnly allows for the empty items that the official provider stores beside items_wo. No variable is empty.
func (m variableModel) contentIsWriteOnly() bool {
	return !m.Items.IsUnknown() && len(m.Items.Elements()) == 0
}

func contents(v store.Variable) string {
	text, _ := json.Marshal(v.Items) // Strings always encode.
	return string(text)
}

// key is where the id says, for a variable in the state. That may be a path that no configuration can name: see package migrate.
func (m variableModel) key() store.ObjectKey {
	key := keyOf(m.Path.ValueString(), m.Namespace.ValueString())
	if tfvalue.IsSet(m.ID) {
		key.Name, _, _ = strings.Cut(m.ID.ValueString(), "@")
	}
	return key
}

func keyOf(path, namespace string) store.ObjectKey {
	return store.ObjectKey{Name: store.TrimVariablePath(path), Namespace: cmp.Or(namespace, api.DefaultNamespace)}
}

func parseItems(text string) (items map[string]string, err error) {
	if json.Unmarshal([]byte(store.WithoutByteOrderMark(text)), &items) != nil {
		// The decoder's error could quote a secret.
		return nil, errors.New(`must be a JSON object whose values are strings; write jsonencode({ key = "value" })`)
	}
	return items, nil
}

func differingKeys(live, planned store.Variable) (names []string) {
	for _, key := range stored.KeysOfBoth(live.Items, planned.Items) {
		value, isStored := live.Items[key]
		if wanted, isWanted := planned.Items[key]; isStored != isWanted || value != wanted {
			names = append(names, "the key "+strconv.Quote(key))
		}
	}
	return names
}
