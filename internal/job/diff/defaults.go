package diff

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// complete adds the defaults to the nodes, so that a value that only repeats one is no change.
func complete(root *node) *api.Job {
	addServerDefaults(root)
	var typed api.Job
	fill(reflect.ValueOf(&typed).Elem(), jobSchema(), root)
	typed.Canonicalize()
	absorb(reflect.ValueOf(&typed).Elem(), jobSchema(), root)
	tidy(root)
	return &typed
}

func storedJobOf(typed *api.Job) (parsed *stored.Job, err error) {
	if typed.Periodic != nil {
		typed.Periodic.SpecType = new(api.PeriodicSpecCron)
	}
	for _, group := range typed.TaskGroups {
		maps.DeleteFunc(group.Volumes, func(_ string, v *api.VolumeRequest) bool { return v.Type != "host" && v.Type != "csi" })
	}
	encoded, err := json.Marshal(typed)
	if err == nil {
		err = json.Unmarshal(encoded, &parsed)
	}
	return parsed, err
}

// addServerDefaults are those that nomad/api leaves to the server, and that decide whether allocations are replaced.
func addServerDefaults(n *node) {
	for _, child := range n.Children {
		if child.Kind == blockNode {
			addServerDefaults(child)
		}
	}
	dropBlanks(n)
	switch n.Name {
	case "job":
		n.putDefault(newLeaf("datacenters", cty.ListVal([]cty.Value{cty.StringVal("*")})))
	case "port":
		n.putDefault(newText("host_network", "default"))
	case "network":
		// The API holds static ports apart from the others, so their order among each other means nothing.
		sortFirst(n, "port", func(port *node) bool { return port.child("static") != nil && port.child("static").Text != "0" })
	case "task":
		addDefaultIdentity(n)
	}
}

func addDefaultIdentity(task *node) {
	isDefault := func(identity *node) bool {
		return identity.Kind == blockNode && (identity.child("name") == nil || identity.child("name").is("default"))
	}
	if !slices.ContainsFunc(task.all("identity"), isDefault) {
		task.Children = append(task.Children, &node{Name: "identity", Kind: blockNode, Derived: true})
	}
	sortFirst(task, "identity", isDefault)
	identity := task.all("identity")[0]
	identity.putDefault(newText("name", "default"))
	identity.putDefault(newLeaf("aud", cty.ListVal([]cty.Value{cty.StringVal("nomadproject.io")})))
}

func sortFirst(n *node, name string, first func(*node) bool) {
	blocks := n.take(name)
	for _, wanted := range []bool{true, false} {
		for _, b := range blocks {
			if first(b) == wanted {
				n.Children = append(n.Children, b)
			}
		}
	}
}

// findAPIFields gives those of f that hold nodes of their own in the API's struct.
func (f *schemaField) findAPIFields() []*schemaField {
	return slices.DeleteFunc(slices.Clone(f.fields), func(child *schemaField) bool {
		return child.apiName == "" || child.form == serverField || child.form == opaque || child.form == freeMap ||
			child.apiName == "ReservedPorts" || child.apiName == "Identity" && f.name == "task"
	})
}

// usable leaves out what the API's struct cannot hold.
func usable(nodes []*node) []*node {
	return slices.DeleteFunc(nodes, func(n *node) bool { return n.Kind == unknown || n.Foreign })
}

// fill sets the struct from the nodes, whose values are of the right types by now.
func fill(target reflect.Value, f *schemaField, n *node) {
	if f.label != "" {
		_ = gocty.FromCtyValue(cty.StringVal(n.Label), target.FieldByName(f.label).Addr().Interface())
	}
	for _, child := range f.apiFields {
		member := target.FieldByIndex(child.index)
		for _, source := range usable(n.all(child.nodeName())) {
			switch child.form {
			case attribute:
				_ = gocty.FromCtyValue(source.value, member.Addr().Interface())
			case typedMap:
				member.Set(reflect.MakeMap(member.Type()))
				for _, entry := range usable(slices.Clone(source.Children)) {
					value := reflect.New(child.goType)
					_ = gocty.FromCtyValue(entry.value, value.Interface())
					member.SetMapIndex(reflect.ValueOf(entry.Name), value.Elem())
				}
			default:
				addBlock(member, child, source)
			}
		}
	}
}

func addBlock(member reflect.Value, f *schemaField, n *node) {
	typ := member.Type().Elem()
	if typ.Kind() == reflect.Pointer {
		typ = typ.Elem()
	}
	made := reflect.New(typ)
	fill(made.Elem(), f, n)
	switch {
	case member.Kind() == reflect.Pointer:
		member.Set(made)
	case member.Kind() == reflect.Map:
		if member.IsNil() {
			member.Set(reflect.MakeMap(member.Type()))
		}
		member.SetMapIndex(reflect.ValueOf(n.Label), made)
	case member.Type().Elem() == typ:
		member.Set(reflect.Append(member, made.Elem()))
	default:
		member.Set(reflect.Append(member, made))
	}
}

// zeroIfOmitted are the attributes that nomad/api leaves unset, and the server takes for zero.
var zeroIfOmitted = []string{
	"memory_max", "disk", "iops", "secrets", "mbits", "shutdown_delay", "vault_grace", "prevent_reschedule_on_lost",
}

// absorb is the reverse of fill.
func absorb(source reflect.Value, f *schemaField, n *node) {
	for _, child := range f.apiFields {
		member, nodes := source.FieldByIndex(child.index), n.all(child.nodeName())
		switch known := usable(slices.Clone(nodes)); {
		case child.form == typedMap, len(known) == 0 && len(nodes) > 0:
		case child.form == attribute:
			absorbSetting(member, child, n)
		case member.Kind() == reflect.Pointer && !member.IsNil():
			n.putDefault(&node{Name: child.nodeName(), Kind: blockNode})
			absorb(member.Elem(), child, usable(n.all(child.nodeName()))[0])
		case member.Kind() == reflect.Slice && member.Len() == len(known):
			for i, element := range known {
				absorb(reflect.Indirect(member.Index(i)), child, element)
			}
		case member.Kind() == reflect.Map:
			for _, element := range known {
				absorb(member.MapIndex(reflect.ValueOf(element.Label)).Elem(), child, element)
			}
		}
	}
}

func absorbSetting(member reflect.Value, f *schemaField, n *node) {
	member = reflect.Indirect(member)
	if !member.IsValid() && slices.Contains(zeroIfOmitted, f.name) {
		member = reflect.Zero(f.goType)
	}
	if !member.IsValid() {
		return
	}
	value, _ := gocty.ToCtyValue(member.Interface(), f.valueType())
	setting, written := newSetting(f, value), n.child(f.nodeName())
	setting.Derived = written == nil || written.Derived
	n.put(setting)
}

// tidy leaves one way to omit a field, and marks the one text that a plan may show.
func tidy(n *node) {
	dropBlanks(n)
	for _, child := range n.Children {
		if child.Kind == blockNode {
			tidy(child)
		}
	}
	if image := n.child("config").child("image"); image != nil && image.Kind == leaf && (n.Name == "task" || n.Name == "sidecar_task") {
		image.Public = image.value.Type() == cty.String
	}
	// At 0, the servers choose.
	if priority := n.child("priority"); priority != nil && priority.Text == "0" {
		n.take("priority")
	}
}

func dropBlanks(n *node) {
	n.Children = slices.DeleteFunc(n.Children, func(child *node) bool {
		if child.Kind == keyed {
			return len(child.Children) == 0
		}
		return child.Kind == leaf && !child.Public && (child.value.IsNull() || isBlank(child.value))
	})
}
