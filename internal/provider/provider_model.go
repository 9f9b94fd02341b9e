package provider

import (
	"fmt"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const defaultTimeout = 5 * time.Minute

// providerConfig is the provider block, with the environment behind it.
type providerConfig struct{ attributes }

func (c providerConfig) endpoint(known bool) (*endpoint, error) {
	// An unknown value is not an unset one, so the environment must not stand in for it.
	config := cluster.Config{Unknown: true}
	if known {
		var err error
		if config, err = c.clusterConfig(); err != nil {
			return nil, err
		}
	}
	nomad, err := cluster.New(config)
	return &endpoint{
		cluster: nomad, region: c.text("region"), consulToken: c.text("consul_token"), vaultToken: c.text("vault_token"),
		failUnreachable: c.text("on_unreachable") == "error", forgetUnreachable: c.flag("forget_unreachable_on_destroy"),
	}, err
}

func (c providerConfig) clusterConfig() (config cluster.Config, err error) {
	config = cluster.Config{
		Address: c.orEnv("address", "NOMAD_ADDR"), ConnectTo: c.text("connect_to"), Fallbacks: c.texts("fallback_addresses"),
		Region: c.orEnv("region", "NOMAD_REGION"), Token: c.orEnv("secret_id", "NOMAD_TOKEN"), HTTPAuth: c.orEnv("http_auth", "NOMAD_HTTP_AUTH"),
		Headers: http.Header{}, ReadyTimeout: defaultTimeout,
	}
	for _, header := range c.blocks("headers") {
		config.Headers.Add(header.text("name"), header.text("value"))
	}
	if jwt := c.block("auth_jwt"); jwt != nil {
		config.JWT = &cluster.JWT{AuthMethod: jwt.text("auth_method"), LoginToken: jwt.text("login_token")}
	}
	if c.has("ready_timeout") {
		if config.ReadyTimeout, err = parseDuration(c.text("ready_timeout")); err != nil {
			return config, fmt.Errorf("ready_timeout %w", err)
		}
	}
	config.TLS, err = c.tls()
	return config, err
}

func (c providerConfig) tls() (tls cluster.TLS, err error) {
	// A file in the environment must not beat PEM text in the configuration.
	file := func(path, pem, variable string) string {
		if c.text(pem) != "" {
			return c.text(path)
		}
		return c.orEnv(path, variable)
	}
	tls = cluster.TLS{
		CAFile: file("ca_file", "ca_pem", "NOMAD_CACERT"), CAPEM: c.text("ca_pem"),
		CertFile: file("cert_file", "cert_pem", "NOMAD_CLIENT_CERT"), CertPEM: c.text("cert_pem"),
		KeyFile: file("key_file", "key_pem", "NOMAD_CLIENT_KEY"), KeyPEM: c.text("key_pem"),
		ServerName: c.orEnv("tls_server_name", "NOMAD_TLS_SERVER_NAME"), SkipVerify: c.flag("skip_verify"),
	}
	if !c.has("ca_file") && !c.has("ca_pem") {
		tls.CAPath = c.env("NOMAD_CAPATH")
	}
	if text := c.env("NOMAD_SKIP_VERIFY"); !c.has("skip_verify") && text != "" {
		if tls.SkipVerify, err = strconv.ParseBool(text); err != nil {
			return tls, fmt.Errorf("NOMAD_SKIP_VERIFY is %q; set it to true or false", text)
		}
	}
	return tls, nil
}

func (c providerConfig) orEnv(argument, variable string) string {
	if c.has(argument) {
		return c.text(argument)
	}
	return c.env(variable)
}

func (c providerConfig) env(variable string) string {
	// HCP Terraform's own workers run on Nomad, which sets this for them.
	ignored := variable == "NOMAD_REGION" && os.Getenv("TFC_RUN_ID") != ""
	if choices := c.child("ignore_env_vars"); choices.has(variable) {
		ignored = choices.flag(variable)
	}
	if ignored {
		return ""
	}
	return os.Getenv(variable)
}
