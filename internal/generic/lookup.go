package generic

import (
	"cmp"
	"context"
	"hash/crc32"
	"maps"
	"reflect"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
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

// A Lookup states what is a data source's or an ephemeral resource's own. Its model M has a field for each attribute, and may embed
// Nomad's own struct: see lookup_fields.go.
type Lookup[M any] struct {
	// Name lacks the prefix "nomad_".
	Name, Description string
	// Results describes the computed attributes, and Sets names those of them that are no lists. Attributes has all others.
	Results    Results
	Sets       []string
	Attributes map[string]schema.Attribute
	Blocks     map[string]schema.Block
	// Subject is the argument by which warnings name what was asked for.
	Subject string
	// Timeout describes timeouts.read, for a model that has that block.
	Timeout string
	// Read fills in the model, which holds the configuration. It may give a warning, or a NotFoundError.
	Read func(context.Context, cluster.Client, *M) (*notice.Notice, error)
	// ReadWith takes the place of Read where a family has a session of its own.
	ReadWith func(context.Context, session.ProviderData, cluster.Client, *M) (*notice.Notice, error)
	// NullIfMissing turns a NotFoundError into a warning and nulls, for a type that the official provider treats so.
	NullIfMissing bool
	// Alternative is another remedy to name when Nomad is unavailable.
	Alternative string
}

// Find gives a NotFoundError for an object that is missing.
func Find[T any](ctx context.Context, client cluster.Client, objects store.Store[T], key store.ObjectKey) (value T, err error) {
	live, err := objects.Get(ctx, client, key)
	if live == nil {
		return value, cmp.Or[error](err, session.NotFoundError(objects.Describe(key)))
	}
	return live.Value, nil
}

func (l Lookup[M]) attributes() map[string]schema.Attribute {
	attributes := l.Results.attributes("", reflect.TypeFor[M](), l.Sets)
	maps.Copy(attributes, l.Attributes)
	return attributes
}

// read gives the configuration with its computed attributes and its blocks filled in.
func (l Lookup[M]) read(
	ctx context.Context, data session.ProviderData, client cluster.Client, config tfsdk.Config,
) (result tftypes.Value, warning *notice.Notice, err error) {
	var model M
	fields := reflect.ValueOf(&model).Elem()
	if err := decodeFields(ctx, config, fields); err != nil {
		return result, nil, err
	}
	if l.ReadWith != nil {
		warning, err = l.ReadWith(ctx, data, client, &model)
	} else {
		warning, err = l.Read(ctx, client, &model)
	}
	if err != nil {
		return result, warning, err
	}

	all := tfvalue.MembersOf(config.Raw)
	for name, configured := range all {
		if attribute, ok := config.Schema.GetAttributes()[name]; ok && attribute.IsComputed() || l.Blocks[name] != nil {
			all[name] = encodeField(ctx, configured.Type(), fieldOf(fields, name))
		}
	}
	return tftypes.NewValue(config.Raw.Type(), all), warning, nil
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
