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

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

// lives takes plainJob through a create, an update and a destroy.
func (p *project) lives() {
	p.t.Helper()
	p.apply()
	p.edit(`rev = "1"`, `rev = "2"`)
	p.apply().lacks(unreachableWarning)
	p.wantMeta("rev", "2")
	p.destroy()
	p.wantStatus("stopped")
}

// admitOnly makes the proxy answer as a load balancer does that has no route for the request.
func (p *project) admitOnly(admitted func(*http.Request) bool) {
	p.proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		if admitted(r) {
			nomad.ServeHTTP(w, r)
		} else {
			devnomad.Page(http.StatusNotFound)(w, r, nomad)
		}
	})
}

func (p *project) secondProxy(network, host string) *devnomad.Proxy {
	p.t.Helper()
	proxy, err := devnomad.NewProxyOn(network, host, p.nomad)
	check(p.t, err)
	p.t.Cleanup(proxy.Down)
	return proxy
}

func (p *project) freeHost(ip string) string {
	p.t.Helper()
	port, err := devnomad.FreePort()
	check(p.t, err)
	return net.JoinHostPort(ip, fmt.Sprint(port))
}

func TestAccConnection_ConnectToKeepsTheHostHeader(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.admitOnly(func(r *http.Request) bool { return r.Host == "nomad.example.invalid" })
	p.write("lb.tf", fmt.Sprintf(`resource "terraform_data" "lb" { input = %q }`, p.proxy.Host))
	p.provider(`address = "http://nomad.example.invalid"`, `connect_to = terraform_data.lb.output`)
	p.plan()
	p.wantNoRequests(anyRequest)
	p.lives()
}

func TestAccConnection_FallbackAddressesAreTriedInOrder(t *testing.T) {
	p := newProject(t, server, plainJob)
	last := p.secondProxy("tcp", p.freeHost("127.0.0.1"))
	p.provider(`address = "http://nomad.internal.invalid"`,
		fmt.Sprintf(`fallback_addresses = ["http://%s", var.address, %q]`, p.freeHost("127.0.0.1"), last.Address))
	p.lives()
	equal(t, "requests to the last address", len(last.Requests()), 0)

	p.proxy.Inject(devnomad.Stall)
	p.plan().lacks(unreachableWarning)
	last.Down()
	p.plan().warnsOnceOfOutage().has("does not resolve", "refuses the connection", "does not answer in time")
}

func TestAccConnection_UnixSocket(t *testing.T) {
	p := newProject(t, server, plainJob)
	dir, err := os.MkdirTemp("", "a b#")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p.set("address", p.secondProxy("unix", filepath.Join(dir, "api.sock")).Address)
	// A look-up or a proxy would end here.
	p.Env = append(p.Env, "HTTP_PROXY="+p.proxy.Address)
	p.lives()
	p.wantNoRequests(anyRequest)
}

func TestAccConnection_IPv6(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.set("address", p.secondProxy("tcp", p.freeHost("::1")).Address)
	p.lives()
}

func TestAccConnection_PathPrefixAndTrailingSlash(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		http.StripPrefix("/tools/nomad", nomad).ServeHTTP(w, r)
	})
	p.set("address", p.proxy.Address+"/tools/nomad/")
	p.lives()
}

func TestAccConnection_BadSettingsShowTheRightForm(t *testing.T) {
	p := newProject(t, server, plainJob)
	for settings, advice := range map[string]string{
		`address = "nomad.invalid:4646"`:                        `has no scheme; write it as "https://nomad.example.com:4646"`,
		"address = var.address\nconnect_to = \"lb.invalid\"":    "must be a host and a port",
		"address = var.address\nsecret_id = \"hunter2\\nmore\"": "secret_id holds a line break",
		`address = "http://user:hunter2@[bad"`:                  "is not the URL of a server",
		"address = var.address\nready_timeout = \"soon\"":       "must be a duration",
	} {
		p.provider(settings)
		p.fail("plan").has(advice).lacks("hunter2")
	}
}

func TestAccConnection_HeadersAndBasicAuth(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.admitOnly(func(r *http.Request) bool {
		user, password, _ := r.BasicAuth()
		return user == "me" && password == "pass:word" && fmt.Sprint(r.Header.Values("X-Team")) == "[a b]"
	})
	headers := "headers {\nname = \"x-team\"\nvalue = \"a\"\n}\nheaders {\nname = \"X-Team\"\nvalue = \"b\"\n}"
	p.Env = append(p.Env, "NOMAD_HTTP_AUTH=me:pass:word")
	p.provider(`address = var.address`, headers)
	p.plan().lacks(unreachableWarning)

	p.Env = append(p.Env, "NOMAD_HTTP_AUTH=me:wrong")
	p.provider(`address = var.address`, headers, `http_auth = "me:pass:word"`)
	p.lives()
}

func TestAccConnection_EnvironmentIsEnoughAndConfigurationBeatsIt(t *testing.T) {
	p := newProject(t, guarded, plainJob)
	p.provider()
	p.Env = append(p.Env, "NOMAD_ADDR="+p.proxy.Address, "NOMAD_TOKEN="+devnomad.RootToken, "NOMAD_REGION=global")
	p.plan().lacks(unreachableWarning)

	p.provider(`ignore_env_vars = { NOMAD_TOKEN = true }`)
	p.fail("plan").has("Permission denied")

	p.provider()
	p.Env = append(p.Env, "NOMAD_REGION=nowhere")
	p.fail("plan").has("Nomad does not know the region")
	p.Env = append(p.Env, "TFC_RUN_ID=run-1")
	p.plan()

	p.Env = append(p.Env, "TFC_RUN_ID=", "NOMAD_ADDR=http://elsewhere.invalid", "NOMAD_TOKEN=wrong")
	p.provider(`address = var.address`, `region = "global"`, fmt.Sprintf("secret_id = %q", devnomad.RootToken))
	p.lives()
}

func certificates(t *testing.T) *devnomad.Certificates {
	t.Helper()
	made, err := devnomad.NewCertificates(t.Context(), t.TempDir())
	check(t, err)
	return made
}

func TestAccConnection_MutualTLS(t *testing.T) {
	t.Parallel()
	certs, other := certificates(t), certificates(t)
	agent := own{TLS: certs, VerifyClients: true}.get(t)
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
		"connect_to":               {settings: fmt.Sprintf("address = \"https://%s\"\nconnect_to = %q\n%s", devnomad.CertifiedName, host, files)},
		"tls_server_name":          {settings: uncertified + files + `tls_server_name = "server.global.nomad"`},
		"name in the environment":  {settings: uncertified + files, env: []string{"NOMAD_TLS_SERVER_NAME=server.global.nomad"}},
		"skip_verify":              {settings: address + client + "skip_verify = true"},
		"skip in the environment":  {settings: address + client, env: []string{"NOMAD_SKIP_VERIFY=1"}},

		"wrong name":            {settings: uncertified + files, failure: "not other.invalid"},
		"unknown CA":            {settings: address + client + "skip_verify = false", env: []string{"NOMAD_SKIP_VERIFY=1"}, failure: "unknown authority"},
		"no client certificate": {settings: address + fmt.Sprintf("ca_file = %q", certs.CA), failure: agent.Address},
		"plain HTTP":            {settings: fmt.Sprintf("address = \"http://%s\"", host), failure: "http://" + host},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := projectOn(t, agent, plainJob)
			p.provider(c.settings)
			p.Env = c.env
			if c.failure != "" {
				p.plan().warnsOnceOfOutage().has(c.failure)
				return
			}
			p.apply()
			p.wantStatus("running")
		})
	}
}

func TestAccConnection_HTTPSProxy(t *testing.T) {
	t.Parallel()
	certs := certificates(t)
	p := projectOn(t, own{TLS: certs}.get(t), plainJob)
	p.proxy.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Method != http.MethodConnect || r.Host != devnomad.CertifiedName+":443" {
			http.Error(w, "no such tunnel", http.StatusForbidden)
			return
		}
		agent, err := net.Dial("tcp", strings.TrimPrefix(p.nomad.Address, "https://"))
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
	p.Env = append(p.Env, "HTTPS_PROXY="+p.proxy.Address)
	p.provider(`address = "https://`+devnomad.CertifiedName+`"`, fmt.Sprintf("ca_file = %q", certs.CA))
	p.lives()
}

func TestAccConnection_CredentialsGoNowhereElse(t *testing.T) {
	p := newProject(t, server, plainJob)
	p.useToken("a-token")
	p.provider(`address = var.address`, `ready_timeout = "0s"`)

	elsewhere := p.secondProxy("tcp", p.freeHost("127.0.0.1"))
	p.proxy.Inject(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, elsewhere.Address+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	})
	p.fail(tfcli.Apply...).has("redirects to " + elsewhere.Address)
	equal(t, "requests after a redirect", len(elsewhere.Requests()), 0)

	impostor := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request passed a bad certificate") }))
	impostor.Config.ErrorLog = log.New(io.Discard, "", 0)
	impostor.StartTLS()
	defer impostor.Close()
	p.set("address", impostor.URL)
	p.fail(tfcli.Apply...).has("certificate")
}
