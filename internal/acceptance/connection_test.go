package acceptance

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// lives takes plainJob through a create, an update and a destroy.
func lives(p *acctest.Project) {
	p.T.Helper()
	p.Apply()
	p.Edit(`rev = "1"`, `rev = "2"`)
	p.Apply().Lacks(acctest.UnreachableWarning)
	p.WantMeta("rev", "2")
	p.Destroy()
	p.WantStatus("stopped")
}

// admitOnly makes the proxy answer as a load balancer does that has no route for the request.
func admitOnly(p *acctest.Project, admitted func(*http.Request) bool) {
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if admitted(r) {
			nomad.ServeHTTP(w, r)
		} else {
			devnomad.Page(http.StatusNotFound)(w, r, nomad)
		}
	})
}

func secondProxy(p *acctest.Project, network, host string) *devnomad.Proxy {
	p.T.Helper()
	proxy, err := devnomad.NewProxyOn(network, host, p.Nomad)
	acctest.Check(p.T, err)
	p.T.Cleanup(proxy.Down)
	return proxy
}

func freeHost(p *acctest.Project, ip string) string {
	p.T.Helper()
	port, err := devnomad.FreePort()
	acctest.Check(p.T, err)
	return net.JoinHostPort(ip, fmt.Sprint(port))
}

func TestAccConnection_ConnectToKeepsTheHostHeader(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	admitOnly(p, func(r *http.Request) bool { return r.Host == "nomad.example.invalid" })
	p.Write("lb.tf", fmt.Sprintf(`resource "terraform_data" "lb" { input = %q }`, p.Proxy.Host))
	p.Provider(`address = "http://nomad.example.invalid"`, `connect_to = terraform_data.lb.output`)
	p.Plan()
	p.WantNoRequests(acctest.AnyRequest)
	lives(p)
}

func TestAccConnection_FallbackAddressesAreTriedInOrder(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	last := secondProxy(p, "tcp", freeHost(p, "127.0.0.1"))
	p.Provider(`address = "http://nomad.internal.invalid"`,
		fmt.Sprintf(`fallback_addresses = ["http://%s", var.address, %q]`, freeHost(p, "127.0.0.1"), last.Address))
	lives(p)
	acctest.Equal(t, "requests to the last address", len(last.Requests()), 0)

	p.Proxy.Inject(devnomad.Stall)
	p.Plan().Lacks(acctest.UnreachableWarning)
	last.Down()
	p.Plan().WarnsOnceOfOutage().Has("does not resolve", "refuses the connection", "does not answer in time")
}

func TestAccConnection_UnixSocket(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	dir, err := os.MkdirTemp("", "a b#")
	acctest.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p.Set("address", secondProxy(p, "unix", filepath.Join(dir, "api.sock")).Address)
	// A look-up or a proxy would end here.
	p.Env = append(p.Env, "HTTP_PROXY="+p.Proxy.Address)
	lives(p)
	p.WantNoRequests(acctest.AnyRequest)
}

func TestAccConnection_IPv6(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Set("address", secondProxy(p, "tcp", freeHost(p, "::1")).Address)
	lives(p)
}

func TestAccConnection_PathPrefixAndTrailingSlash(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		http.StripPrefix("/tools/nomad", nomad).ServeHTTP(w, r)
	})
	p.Set("address", p.Proxy.Address+"/tools/nomad/")
	lives(p)
}

func TestAccConnection_BadSettingsShowTheRightForm(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	for settings, advice := range map[string]string{
		`address = "nomad.invalid:4646"`:                        `has no scheme; write it as "https://nomad.example.com:4646"`,
		"address = var.address\nconnect_to = \"lb.invalid\"":    "must be a host and a port",
		"address = var.address\nsecret_id = \"hunter2\\nmore\"": "secret_id holds a line break",
		`address = "http://user:hunter2@[bad"`:                  "is not the URL of a server",
		"address = var.address\nready_timeout = \"soon\"":       "must be a duration",
	} {
		p.Provider(settings)
		p.Fail("plan").Has(advice).Lacks("hunter2")
	}
	p.Provider("address = var.address", `connect_to = trimprefix(var.address, "http://")`, `ready_timeout = "1s"`)
	p.Plan().Lacks(acctest.UnreachableWarning)
}

func TestAccConnection_HeadersAndBasicAuth(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	admitOnly(p, func(r *http.Request) bool {
		user, password, _ := r.BasicAuth()
		return user == "me" && password == "pass:word" && fmt.Sprint(r.Header.Values("X-Team")) == "[a b]"
	})
	headers := "headers {\nname = \"x-team\"\nvalue = \"a\"\n}\nheaders {\nname = \"X-Team\"\nvalue = \"b\"\n}"
	p.Env = append(p.Env, "NOMAD_HTTP_AUTH=me:pass:word")
	p.Provider(`address = var.address`, headers)
	p.Plan().Lacks(acctest.UnreachableWarning)

	p.Env = append(p.Env, "NOMAD_HTTP_AUTH=me:wrong")
	p.Provider(`address = var.address`, headers, `http_auth = "me:pass:word"`)
	lives(p)
}

func TestAccConnection_EnvironmentIsEnoughAndConfigurationBeatsIt(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.PlainJob)
	p.Provider()
	p.Env = append(p.Env, "NOMAD_ADDR="+p.Proxy.Address, "NOMAD_TOKEN="+devnomad.RootToken, "NOMAD_REGION=global")
	p.Plan().Lacks(acctest.UnreachableWarning)

	p.Provider(`ignore_env_vars = { NOMAD_TOKEN = true }`)
	p.Fail("plan").Has("Permission denied")

	p.Provider()
	p.Env = append(p.Env, "NOMAD_REGION=nowhere")
	p.Fail("plan").Has("Nomad does not know the region")
	p.Env = append(p.Env, "TFC_RUN_ID=run-1")
	p.Plan()

	p.Env = append(p.Env, "TFC_RUN_ID=", "NOMAD_ADDR=http://elsewhere.invalid", "NOMAD_TOKEN=wrong")
	p.Provider(`address = var.address`, `region = "global"`, fmt.Sprintf("secret_id = %q", devnomad.RootToken))
	lives(p)
}

func certificates(t *testing.T) *devnomad.Certificates {
	t.Helper()
	made, err := devnomad.NewCertificates(t.Context(), t.TempDir())
	acctest.Check(t, err)
	return made
}

func TestAccConnection_MutualTLS(t *testing.T) {
	t.Parallel()
	certs, other := certificates(t), certificates(t)
	agent := acctest.Own{TLS: certs, VerifyClients: true}.Get(t)
	host := strings.TrimPrefix(agent.Address, "https://")
	address := fmt.Sprintf("address = %q\n", agent.Address)
	files := fmt.Sprintf("ca_file = %q\ncert_file = %q\nkey_file = %q\n", certs.CA, certs.Cert, certs.Key)
	client := fmt.Sprintf("cert_pem = file(%q)\nkey_pem = file(%q)\n", certs.Cert, certs.Key)
	environment := func(c *devnomad.Certificates) []string {
		return []string{"NOMAD_CACERT=" + c.CA, "NOMAD_CLIENT_CERT=" + c.Cert, "NOMAD_CLIENT_KEY=" + c.Key}
	}
	uncertified := fmt.Sprintf("address = \"https://other.invalid\"\nconnect_to = %q\n", host)

	for name, c := range map[string]struct {
		settings string
		env      []string
		failure  string
	}{
		"files":                    {settings: address + files},
		"PEM over the environment": {settings: address + client + fmt.Sprintf("ca_pem = file(%q)", certs.CA), env: environment(other)},
		"environment":              {env: append(environment(certs), "NOMAD_ADDR="+agent.Address)},
		"connect_to": {
			settings: fmt.Sprintf("address = \"https://%s\"\nconnect_to = %q\n%s", devnomad.CertifiedName, host, files),
		},
		"tls_server_name":         {settings: uncertified + files + `tls_server_name = "server.global.nomad"`},
		"name in the environment": {settings: uncertified + files, env: []string{"NOMAD_TLS_SERVER_NAME=server.global.nomad"}},
		"skip_verify":             {settings: address + client + "skip_verify = true"},
		"skip in the environment": {settings: address + client, env: []string{"NOMAD_SKIP_VERIFY=1"}},

		"wrong name": {settings: uncertified + files, failure: "not other.invalid"},
		"unknown CA": {
			settings: address + client + "skip_verify = false", env: []string{"NOMAD_SKIP_VERIFY=1"}, failure: "unknown authority",
		},
		"no client certificate": {settings: address + fmt.Sprintf("ca_file = %q", certs.CA), failure: agent.Address},
		"plain HTTP":            {settings: fmt.Sprintf("address = \"http://%s\"", host), failure: "http://" + host},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := acctest.ProjectOn(t, agent, acctest.PlainJob)
			p.Provider(c.settings)
			p.Env = c.env
			if c.failure != "" {
				p.Plan().WarnsOnceOfOutage().Has(c.failure)
				return
			}
			p.Apply()
			p.WantStatus("running")
		})
	}
}

func TestAccConnection_HTTPSProxy(t *testing.T) {
	t.Parallel()
	certs := certificates(t)
	p := acctest.ProjectOn(t, acctest.Own{TLS: certs}.Get(t), acctest.PlainJob)
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Method != http.MethodConnect || r.Host != devnomad.CertifiedName+":443" {
			http.Error(w, "no such tunnel", http.StatusForbidden)
			return
		}
		agent, err := net.Dial("tcp", strings.TrimPrefix(p.Nomad.Address, "https://"))
		if err != nil {
			return
		}
		defer agent.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, agent) }()
		_, _ = io.Copy(agent, client)
	})
	p.Env = append(p.Env, "HTTPS_PROXY="+p.Proxy.Address)
	p.Provider(`address = "https://`+devnomad.CertifiedName+`"`, fmt.Sprintf("ca_file = %q", certs.CA))
	lives(p)
}

func TestAccConnection_CredentialsGoNowhereElse(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.PlainJob)
	p.UseToken("a-token")
	p.Provider(`address = var.address`, `ready_timeout = "0s"`)

	elsewhere := secondProxy(p, "tcp", freeHost(p, "127.0.0.1"))
	p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, elsewhere.Address+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	})
	p.Fail(tfcli.Apply...).Has("redirects to " + elsewhere.Address)
	acctest.Equal(t, "requests after a redirect", len(elsewhere.Requests()), 0)

	impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a request passed a bad certificate")
	}))
	impostor.Config.ErrorLog = log.New(io.Discard, "", 0)
	impostor.StartTLS()
	defer impostor.Close()
	p.Set("address", impostor.URL)
	p.Fail(tfcli.Apply...).Has("certificate")
}
