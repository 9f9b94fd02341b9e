package provider

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// providerModel is the provider block, with the environment behind it.
type providerModel struct {
	Address           types.String `tfsdk:"address"`
	ConnectTo         types.String `tfsdk:"connect_to"`
	FallbackAddresses types.List   `tfsdk:"fallback_addresses"`
	Region            types.String `tfsdk:"region"`
	SecretID          types.String `tfsdk:"secret_id"`
	HTTPAuth          types.String `tfsdk:"http_auth"`
	AuthJWT           types.List   `tfsdk:"auth_jwt"`
	Headers           types.List   `tfsdk:"headers"`

	CAFile        types.String `tfsdk:"ca_file"`
	CAPEM         types.String `tfsdk:"ca_pem"`
	CertFile      types.String `tfsdk:"cert_file"`
	CertPEM       types.String `tfsdk:"cert_pem"`
	KeyFile       types.String `tfsdk:"key_file"`
	KeyPEM        types.String `tfsdk:"key_pem"`
	TLSServerName types.String `tfsdk:"tls_server_name"`
	SkipVerify    types.Bool   `tfsdk:"skip_verify"`

	OnUnreachable              types.String `tfsdk:"on_unreachable"`
	AdoptExisting              types.Bool   `tfsdk:"adopt_existing"`
	OnJobRename                types.String `tfsdk:"on_job_rename"`
	ReadyTimeout               types.String `tfsdk:"ready_timeout"`
	ForgetUnreachableOnDestroy types.Bool   `tfsdk:"forget_unreachable_on_destroy"`
	FailureLogLines            types.Int64  `tfsdk:"failure_log_lines"`
	IgnoreEnvVars              types.Map    `tfsdk:"ignore_env_vars"`
	ConsulToken                types.String `tfsdk:"consul_token"`
	VaultToken                 types.String `tfsdk:"vault_token"`

	// The blocks are decoded only if the whole configuration is known.
	known   bool
	logins  []login
	headers []header
}

type login struct {
	AuthMethod types.String `tfsdk:"auth_method"`
	LoginToken types.String `tfsdk:"login_token"`
}

type header struct {
	Name  types.String `tfsdk:"name"`
	Value types.String `tfsdk:"value"`
}

func decodeConfig(ctx context.Context, from tfsdk.Config) (c providerModel, diagnostics diag.Diagnostics) {
	diagnostics = from.Get(ctx, &c)
	c.known = from.Raw.IsFullyKnown()
	if c.known && !diagnostics.HasError() {
		diagnostics.Append(c.AuthJWT.ElementsAs(ctx, &c.logins, false)...)
		diagnostics.Append(c.Headers.ElementsAs(ctx, &c.headers, false)...)
	}
	return c, diagnostics
}

func (c providerModel) shared() (*job.Shared, error) {
	connection, err := c.connection()
	if err != nil {
		return nil, err
	}
	nomad, err := cluster.New(connection)
	if err != nil {
		return nil, err
	}
	all := &session.Session{
		Cluster: nomad, FailUnreachable: c.OnUnreachable.ValueString() == "error",
		ForgetUnreachable: c.ForgetUnreachableOnDestroy.ValueBool(), AdoptExisting: c.AdoptExisting.ValueBool(),
	}
	return job.NewShared(all, job.Defaults{
		Region: c.Region.ValueString(), RegionIsUnknown: c.Region.IsUnknown(),
		ConsulToken: c.ConsulToken.ValueString(), VaultToken: c.VaultToken.ValueString(),
		ReplaceOnRename: c.OnJobRename.ValueString() == "replace", FailureLogLines: int(c.FailureLogLines.ValueInt64()),
	}), nil
}

func (c providerModel) connection() (connection cluster.Config, err error) {
	if !c.known {
		// An unknown value is not an unset one, so the environment must not stand in for it.
		return cluster.Config{Unknown: true}, nil
	}
	connection = cluster.Config{
		Address: c.orEnv(c.Address, "NOMAD_ADDR"), ConnectTo: c.ConnectTo.ValueString(), Fallbacks: tfvalue.Strings(c.FallbackAddresses),
		Namespace: c.orEnv(types.StringNull(), "NOMAD_NAMESPACE"),
		Region:    c.orEnv(c.Region, "NOMAD_REGION"), Token: c.orEnv(c.SecretID, "NOMAD_TOKEN"),
		HTTPAuth: c.orEnv(c.HTTPAuth, "NOMAD_HTTP_AUTH"),
		Headers:  http.Header{}, ReadyTimeout: session.DefaultTimeout,
	}
	for _, header := range c.headers {
		connection.Headers.Add(header.Name.ValueString(), header.Value.ValueString())
	}
	for _, login := range c.logins {
		connection.JWT = &cluster.JWT{AuthMethod: login.AuthMethod.ValueString(), LoginToken: login.LoginToken.ValueString()}
	}
	if !c.ReadyTimeout.IsNull() {
		connection.ReadyTimeout, err = tfschema.ParseDuration(c.ReadyTimeout.ValueString())
		if err != nil {
			return connection, fmt.Errorf("ready_timeout %w", err)
		}
	}
	connection.TLS, err = c.tls()
	return connection, err
}

func (c providerModel) tls() (tls cluster.TLS, err error) {
	// A file in the environment must not beat PEM text in the configuration.
	file := func(path, pem types.String, variable string) string {
		if pem.ValueString() != "" {
			return path.ValueString()
		}
		return c.orEnv(path, variable)
	}
	tls = cluster.TLS{
		CAFile: file(c.CAFile, c.CAPEM, "NOMAD_CACERT"), CAPEM: c.CAPEM.ValueString(),
		CertFile: file(c.CertFile, c.CertPEM, "NOMAD_CLIENT_CERT"), CertPEM: c.CertPEM.ValueString(),
		KeyFile: file(c.KeyFile, c.KeyPEM, "NOMAD_CLIENT_KEY"), KeyPEM: c.KeyPEM.ValueString(),
		ServerName: c.orEnv(c.TLSServerName, "NOMAD_TLS_SERVER_NAME"), SkipVerify: c.SkipVerify.ValueBool(),
	}
	if c.CAFile.IsNull() && c.CAPEM.IsNull() {
		tls.CAPath = c.env("NOMAD_CAPATH")
	}
	if text := c.env("NOMAD_SKIP_VERIFY"); c.SkipVerify.IsNull() && text != "" {
		tls.SkipVerify, err = strconv.ParseBool(text)
		if err != nil {
			return tls, fmt.Errorf("NOMAD_SKIP_VERIFY is %q; set it to true or false", text)
		}
	}
	return tls, nil
}

func (c providerModel) orEnv(argument types.String, variable string) string {
	if !argument.IsNull() {
		return argument.ValueString()
	}
	return c.env(variable)
}

func (c providerModel) env(variable string) string {
	ignored, chosen := tfvalue.BoolMap(c.IgnoreEnvVars)[variable]
	if !chosen {
		// HCP Terraform's own workers run on Nomad, which sets this for them.
		ignored = (variable == "NOMAD_REGION" || variable == "NOMAD_NAMESPACE") && os.Getenv("TFC_RUN_ID") != ""
	}
	if ignored {
		return ""
	}
	return os.Getenv(variable)
}
