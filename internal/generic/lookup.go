package generic

import (
	"cmp"
	"context"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// Descriptions that several lookups share.
const (
	AboutFixedID    = "A value that is the same at each read, and says nothing of the result."
	AboutChecksumID = "A checksum of the arguments, which says nothing of the result."
	AboutFilter     = "A [filter expression](https://developer.hashicorp.com/nomad/api-docs#filtering) that Nomad applies to each entry."
	// AmbientNamespace describes that of a list which names none.
	AmbientNamespace = "`NOMAD_NAMESPACE`, or else `default`"
)

// A Lookup is a data source whose model has plain Go types. An omitted argument comes as its zero value, and no result is null.
type Lookup[M any] struct {
	// Name lacks the prefix "nomad_".
	Name, Description string
	// Results describes the computed attributes. Attributes has all others.
	Results    Results
	Attributes map[string]schema.Attribute
	// Subject is the argument by which warnings name what was asked for.
	Subject string
	// Timeout describes timeouts.read, if the model has that block.
	Timeout string
	// Read fills in the model. It may give a warning, or a NotFoundError.
	Read func(context.Context, cluster.Client, *M) (*notice.Notice, error)
	// NullIfMissing turns that error into a warning and nulls, for a type that the official provider treats so.
	NullIfMissing bool
}

// Find gives a NotFoundError for an object that is missing.
func Find[T any](ctx context.Context, client cluster.Client, objects store.Store[T], key store.ObjectKey) (value T, err error) {
	live, err := objects.Get(ctx, client, key)
	if live == nil {
		return value, cmp.Or[error](err, session.NotFoundError(objects.Describe(key)))
	}
	return live.Value, nil
}

// NewLookup adds deferral, a time-out and diagnostics.
func NewLookup[M any](l Lookup[M]) func() datasource.DataSource {
	built := sync.OnceValue(l.schema)
	definition := DataSourceDefinition[M]{
		Name: l.Name, Schema: func(context.Context) schema.Schema { return built() }, Read: l.Read,
		Subject: l.Subject, nullIfMissing: l.NullIfMissing, plain: true,
	}
	return func() datasource.DataSource { return NewDataSource(definition) }
}

func (l Lookup[M]) schema() schema.Schema {
	s := schema.Schema{MarkdownDescription: l.Description, Attributes: l.Results.attributes(reflect.TypeFor[M]())}
	maps.Copy(s.Attributes, l.Attributes)
	if l.NullIfMissing {
		s.MarkdownDescription += " If Nomad has none, each attribute is null, and a warning says so."
	}
	if l.Timeout != "" {
		s.Blocks = ReadTimeout(context.Background(), l.Timeout)
	}
	return s
}

// Needed is a lookup's required string.
func Needed(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

// Optional is a lookup's string that stays null when it is omitted.
func Optional(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

// Defaulted is a lookup's string that Read fills in when it is omitted.
func Defaulted(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: description, Validators: validators}
}

// Switch is a lookup's boolean that is false when it is omitted.
func Switch(description string) schema.Attribute {
	return schema.BoolAttribute{Optional: true, Computed: true, MarkdownDescription: description + " Default: `false`."}
}

// Checksum is the id that the official provider gives a list with these arguments.
func Checksum(arguments ...string) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(strings.Join(arguments, "")))), 10)
}

// withZeros fills in each string, boolean and number of the object that is null.
func withZeros(object tftypes.Value) tftypes.Value {
	all := tfvalue.MembersOf(object)
	for name, member := range all {
		for _, zero := range []tftypes.Value{
			tftypes.NewValue(tftypes.String, ""), tftypes.NewValue(tftypes.Bool, false), tftypes.NewValue(tftypes.Number, 0),
		} {
			if member.IsNull() && member.Type().Equal(zero.Type()) {
				all[name] = zero
			}
		}
	}
	return tftypes.NewValue(object.Type(), all)
}

// plainResults keeps what is computed, with an empty collection for each nil one.
func plainResults(s schema.Schema, all tfvalue.Members) tfvalue.Members {
	results := tfvalue.Members{}
	for name, attribute := range s.Attributes {
		if attribute.IsComputed() {
			results[name] = withEmpties(all[name])
		}
	}
	return results
}

// withEmpties takes no null object, which a model cannot hold.
func withEmpties(value tftypes.Value) tftypes.Value {
	switch value.Type().(type) {
	case tftypes.List, tftypes.Set:
		elements := []tftypes.Value{}
		for _, element := range tfvalue.ElementsOf(value) {
			elements = append(elements, withEmpties(element))
		}
		return tftypes.NewValue(value.Type(), elements)
	case tftypes.Map, tftypes.Object:
		all := tfvalue.Members{}
		for name, member := range tfvalue.MembersOf(value) {
			all[name] = withEmpties(member)
		}
		return tftypes.NewValue(value.Type(), all)
	}
	return value
}

// Distinct sorts the texts, and gives each once.
func Distinct(texts []string) Set[string] { return slices.Compact(slices.Sorted(slices.Values(texts))) }
