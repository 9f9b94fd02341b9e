package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/object"
)

// Nomad redirects any other path to a cleaned one, which is another variable.
var variablePath = regexp.MustCompile(`^([^/.]+/)*[^/.]+/?$`)

type variable struct{ Items map[string]string }

var variableKind = kind[variable]{
	typeName: "nomad_variable",
	schema: func(context.Context) schema.Schema {
		return schema.Schema{
			MarkdownDescription: "A Nomad variable: items that jobs can read, which Nomad stores encrypted.",
			Attributes: map[string]schema.Attribute{
				"path": schema.StringAttribute{
					Required: true, MarkdownDescription: "The variable's path, such as `nomad/jobs/api`.",
					Validators: []validator.String{stringvalidator.RegexMatches(variablePath, `must be names with a "/" between them, and no "."`)},
				},
				"namespace": schema.StringAttribute{
					Optional: true, Computed: true, Default: stringdefault.StaticString(api.DefaultNamespace),
					MarkdownDescription: "The variable's namespace. Default: `default`.",
				},
				"items": schema.MapAttribute{
					Optional: true, Sensitive: true, ElementType: types.StringType,
					Validators:          []validator.Map{mapvalidator.ExactlyOneOf(path.MatchRoot("items_wo"))},
					MarkdownDescription: "The items. They are kept in state.",
				},
				"items_wo": schema.StringAttribute{
					Optional: true, Sensitive: true, WriteOnly: true,
					MarkdownDescription: "The items as a JSON object, in place of `items`. They reach neither state nor plan. Any outside write counts as drift.",
				},
				"items_wo_version": schema.Int64Attribute{
					Optional: true, MarkdownDescription: "Change this to write new `items_wo`, whose own changes Terraform cannot see.",
				},
			},
		}
	},
	identity: []string{"path", "namespace"},
	id:       func(a attributes) string { return a.text("path") + "@" + a.text("namespace") },
	fromID: func(id string, state attributes) error {
		name, namespace, err := lifecycle.SplitNamespace(id)
		state.set("path", name)
		state.set("namespace", namespace)
		state.set("items", map[string]tftypes.Value{})
		return err
	},
	ref: func(a attributes) object.Ref {
		namespace := cmp.Or(a.text("namespace"), api.DefaultNamespace)
		return object.Ref{
			Name: fmt.Sprintf("variable %q in namespace %q", a.text("path"), namespace), Namespace: namespace,
			Path:      "/v1/var/" + strings.ReplaceAll(url.PathEscape(a.text("path")), "%2F", "/"),
			ReadNeeds: "read on the variable's path", WriteNeeds: "write and destroy on the variable's path",
		}
	},
	encode: func(config attributes) (variable, error) {
		if !config.has("items_wo") {
			return variable{config.knownTextMap("items")}, nil
		}
		var written variable
		if json.Unmarshal([]byte(config.text("items_wo")), &written.Items) != nil {
			// The decoder's error could quote a secret.
			return written, &notice.Notice{
				Summary: "Invalid items_wo", Detail: `It must be a JSON object whose values are strings. Write items_wo = jsonencode({ key = "value" }).`,
			}
		}
		return written, nil
	},
	decode: func(live variable, state attributes) {
		if state.has("items") {
			state.readMap("items", live.Items)
		}
	},
	opaque: func(state attributes) bool { return !state.has("items") },
}
