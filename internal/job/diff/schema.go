package diff

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/nomad/api"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// A form is how a field is written in HCL.
type form int

const (
	attribute form = iota
	block
	// A typedMap is a block of the user's own keys, such as env. In a freeMap, such as config, they can hold anything.
	typedMap
	freeMap
	// A serverField is Nomad's own note on a job, and an opaque field one that only JSON has.
	serverField
	opaque
)

// A schemaField is an attribute or a block of the job.
type schemaField struct {
	// name is the jobspec's, and apiName that in JSON. Either is empty where there is no such field.
	name, apiName string
	form          form
	// index is the field's in the API's struct.
	index []int
	// goType is that of an attribute, or of the values of a typedMap.
	goType reflect.Type
	// label is the API's name for a block's label.
	label             string
	labelled, repeats bool
	// takesNull is false of an attribute for which Nomad's parser refuses null.
	takesNull bool
	required  bool
	// alsoAttribute is true of a typedMap that can be written as one.
	alsoAttribute bool
	fields        []*schemaField
	// These are parts of fields, which each reading goes through for each block.
	apiFields, decodedFields []*schemaField
}

var durationType = reflect.TypeFor[time.Duration]()

var jobSchema = sync.OnceValue(func() *schemaField { return describe("job", "Job", reflect.TypeFor[api.Job]()) })

func describe(name, apiName string, typ reflect.Type) *schemaField {
	f := &schemaField{name: name, apiName: apiName, goType: typ}
	element := typ
	for element.Kind() == reflect.Pointer || element.Kind() == reflect.Slice || element.Kind() == reflect.Map {
		element = element.Elem()
	}
	switch {
	case element.Kind() == reflect.Interface:
		f.form = freeMap
	case element.Kind() == reflect.Struct:
		f.form, f.repeats = block, typ.Kind() != reflect.Pointer && typ.Kind() != reflect.Struct
		f.describeFields(element)
	case typ.Kind() == reflect.Pointer:
		f.goType = typ.Elem()
	}
	f.takesNull = element != typ && f.goType != durationType
	return f
}

func (f *schemaField) describeFields(typ reflect.Type) {
	for member := range typ.Fields() {
		name, option, _ := strings.Cut(member.Tag.Get("hcl"), ",")
		isPlainMap := member.Type.Kind() == reflect.Map &&
			slices.Contains([]reflect.Kind{reflect.String, reflect.Slice}, member.Type.Elem().Kind())
		switch {
		case option == "label":
			f.label, f.labelled = member.Name, true
		case name == "":
			f.fields = append(f.fields, untagged(typ, member))
		case option == "block" && isPlainMap:
			f.fields = append(f.fields, &schemaField{name: name, apiName: member.Name, form: typedMap, goType: member.Type.Elem()})
		default:
			child := describe(name, member.Name, member.Type)
			child.required = option == "" && member.Type.Kind() != reflect.Pointer
			f.fields = append(f.fields, child)
		}
		if option != "label" {
			f.fields[len(f.fields)-1].index = member.Index
		}
	}
	f.addSyntax(typ)
	f.apiFields, f.decodedFields = f.findAPIFields(), f.findDecodedFields()
}

func untagged(owner reflect.Type, member reflect.StructField) *schemaField {
	switch owner.Name() + "." + member.Name {
	case "Task.Identity", "Job.Stop":
		return describe("", member.Name, member.Type)
	case "Job.Payload", "Job.ConsulNamespace", "Job.VaultNamespace", "ConsulProxy.ExposeConfig", "ConsulExposeConfig.Path":
		return &schemaField{apiName: member.Name, form: opaque}
	}
	return &schemaField{apiName: member.Name, form: serverField}
}

// addSyntax adds what Nomad's parser takes beyond the tags.
func (f *schemaField) addSyntax(typ reflect.Type) {
	texts := func(names ...string) {
		for _, name := range names {
			f.fields = append(f.fields, describe(name, "", reflect.TypeFor[string]()))
		}
	}
	forEachTask := func() {
		f.fields = append(f.fields, describe("vault", "", reflect.TypeFor[*api.Vault]()),
			describe("secret", "", reflect.TypeFor[[]*api.Secret]()))
		f.named("meta").alsoAttribute = true
	}
	switch typ {
	case reflect.TypeFor[api.Job]():
		forEachTask()
		f.fields = append(f.fields, describe("task", "", reflect.TypeFor[[]*api.Task]()),
			// Nomad 1.9 and earlier have these.
			&schemaField{name: "consul_token", apiName: "ConsulToken", form: serverField}, &schemaField{
				name: "vault_token", apiName: "VaultToken", form: serverField,
			})
	case reflect.TypeFor[api.TaskGroup]():
		forEachTask()
		// The parser drops its errors in these two.
		allowNull(f.named("vault"), f.named("secret"))
	case reflect.TypeFor[api.Task]():
		f.named("meta").alsoAttribute, f.named("env").alsoAttribute, f.named("scaling").labelled = true, true, true
	case reflect.TypeFor[api.Constraint]():
		texts("version", "semver", "regexp", "set_contains", "set_contains_all", "set_contains_any", "distinct_property", "is_set",
			"is_not_set")
		f.fields = append(f.fields, describe("distinct_hosts", "", reflect.TypeFor[bool]()))
		allowNull(f)
	case reflect.TypeFor[api.Affinity]():
		texts("version", "semver", "regexp", "set_contains", "set_contains_all", "set_contains_any")
		allowNull(f)
	}
}

func allowNull(blocks ...*schemaField) {
	for _, f := range blocks {
		for _, child := range f.fields {
			child.takesNull = true
		}
	}
}

func (f *schemaField) named(name string) *schemaField {
	return f.find(func(child *schemaField) bool { return child.name == name })
}

// inAPI ignores case, as Nomad does.
func (f *schemaField) inAPI(name string) *schemaField {
	return f.find(func(child *schemaField) bool { return name != "" && strings.EqualFold(child.apiName, name) })
}

func (f *schemaField) find(matches func(*schemaField) bool) *schemaField {
	if at := slices.IndexFunc(f.fields, matches); at >= 0 {
		return f.fields[at]
	}
	return nil
}

// nodeName is the name in a path. Two fields of the API can stand for one kind of block.
func (f *schemaField) nodeName() string {
	switch {
	case f.apiName == "ReservedPorts":
		return "port"
	case f.name == "":
		return strings.ToLower(f.apiName)
	}
	return f.name
}

func (f *schemaField) labels() int {
	if f.labelled {
		return 1
	}
	return 0
}

func (f *schemaField) valueType() cty.Type {
	typ, _ := gocty.ImpliedType(reflect.Zero(f.goType).Interface()) // A test goes through every field.
	return typ
}

// JobBlocks are all that a job block can hold. The result is shared.
var JobBlocks = sync.OnceValue(func() spec.BlockNames {
	shape := jobSchema().shape()
	shape.Labels = 1
	return shape
})

func (f *schemaField) shape() spec.BlockNames {
	shape := spec.BlockNames{Labels: f.labels(), Repeats: f.repeats, Keys: f.form == typedMap, Blocks: map[string]spec.BlockNames{}}
	for _, child := range f.fields {
		if child.name != "" && (child.form == block || child.form == typedMap || child.form == freeMap) {
			shape.Blocks[child.name] = child.shape()
		}
	}
	return shape
}

func (f *schemaField) isMapOfBlocks() bool { return f.form == block && f.goType.Kind() == reflect.Map }
