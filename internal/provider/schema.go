package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

func (p *nomadProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	secret := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	oldToken := func(product string) schema.StringAttribute {
		attribute := secret("A " + product + " token to submit with each job, for Nomad 1.9 and earlier.")
		attribute.DeprecationMessage = job.TokenDeprecation
		return attribute
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages Nomad jobs, ACLs, variables and volumes. " +
			"A plan needs no cluster, and a deploy can keep an autoscaler's counts.",
		Attributes: map[string]schema.Attribute{
			"address": tfschema.PlainString("Nomad's address, such as `https://nomad.example.com:4646` or `unix:///run/nomad.sock`. " +
				"It may have a path prefix. Default: `NOMAD_ADDR`."),
			"connect_to": tfschema.PlainString("A `host:port` to dial in place of the address's. " +
				"The Host header and the TLS name stay those of `address`."),
			"fallback_addresses": schema.ListAttribute{
				Optional: true, ElementType: types.StringType,
				MarkdownDescription: "Other addresses of the same cluster, tried in order when `address` does not answer.",
			},
			"region": tfschema.PlainString("The region for a job that names none. Default: `NOMAD_REGION`, or the region of the agent at " +
				"`address`."),
			"secret_id": secret("The secret ID of an ACL token. Default: `NOMAD_TOKEN`."),
			"http_auth": secret("`user:password` for HTTP basic authentication. Default: `NOMAD_HTTP_AUTH`."),

			"ca_file": tfschema.PlainString("The path of the CA certificate that signed Nomad's. " +
				"Default: `NOMAD_CACERT`, or the folder in `NOMAD_CAPATH`."),
			"ca_pem":    tfschema.PlainString("The CA certificate that signed Nomad's, in PEM form, in place of `ca_file`."),
			"cert_file": tfschema.PlainString("The path of a client certificate. Default: `NOMAD_CLIENT_CERT`."),
			"cert_pem":  tfschema.PlainString("A client certificate in PEM form, in place of `cert_file`."),
			"key_file":  tfschema.PlainString("The path of the client certificate's key. Default: `NOMAD_CLIENT_KEY`."),
			"key_pem":   secret("The client certificate's key in PEM form, in place of `key_file`."),
			"tls_server_name": tfschema.PlainString("The name to verify in Nomad's certificate. " +
				"Default: `NOMAD_TLS_SERVER_NAME`, or the host of the address."),
			"skip_verify": tfschema.PlainBool("Accept any certificate. Default: `NOMAD_SKIP_VERIFY`, or false."),

			"on_unreachable": tfschema.PlainString("What a refresh does when Nomad does not answer. "+
				"`defer` (the default) warns, keeps the state and checks at apply. "+
				"`error` fails, which suits a drift monitor.", stringvalidator.OneOf("defer", "error")),
			"on_job_rename": tfschema.PlainString("What to do when a job gets a new ID, namespace or region. "+
				"`move` (the default) plans an update, which starts the new job and then stops the old one. "+
				"`replace` plans a replacement, as the official provider does, so `prevent_destroy` can stop it.",
				stringvalidator.OneOf("move", "replace")),
			"adopt_existing": tfschema.PlainBool("If true, a create may take over a job or an object that Nomad has already, if that is " +
				"just as configured. Set it for one apply, to finish an apply that was killed. Default: false, and such a plan fails."),
			"ready_timeout": tfschema.PlainString("How long apply waits for Nomad to answer. Default: `5m`.", tfschema.IsDuration),
			"forget_unreachable_on_destroy": tfschema.PlainBool("If true, a destroy that cannot reach Nomad within `ready_timeout` warns " +
				"and drops the resource from state. Default: false."),
			"failure_log_lines": tfschema.PlainNumber(job.AboutFailureLogLines+" A job or an action may set its own. Default: 0.", 0),
			"ignore_env_vars": schema.MapAttribute{
				Optional: true, ElementType: types.BoolType,
				MarkdownDescription: "Environment variables to ignore, as `{ NOMAD_TOKEN = true }`. " +
					"`NOMAD_REGION` and `NOMAD_NAMESPACE` are ignored by default when `TFC_RUN_ID` is set. " +
					"`NOMAD_NAMESPACE` serves only the data sources that say so.",
			},
			"consul_token": oldToken("Consul"),
			"vault_token":  oldToken("Vault"),
		},
		Blocks: map[string]schema.Block{
			"auth_jwt": schema.ListNestedBlock{
				MarkdownDescription: "Log in with a JWT, in place of `secret_id`. " +
					"The login happens at first use, and again when its token expires.",
				Validators: []validator.List{listvalidator.SizeAtMost(1)},
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					"auth_method": schema.StringAttribute{Required: true, MarkdownDescription: "The name of the ACL auth method."},
					"login_token": schema.StringAttribute{Required: true, Sensitive: true, MarkdownDescription: "The JWT."},
				}},
			},
			"headers": schema.ListNestedBlock{
				MarkdownDescription: "An HTTP header to send with each request.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					"name":  schema.StringAttribute{Required: true, MarkdownDescription: "The header's name."},
					"value": schema.StringAttribute{Required: true, Sensitive: true, MarkdownDescription: "The header's value."},
				}},
			},
		},
	}
}
