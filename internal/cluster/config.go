package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// Config says where Nomad is and how to be let in.
type Config struct {
	// Unknown means that some setting is not known yet. No request is made then.
	Unknown bool

	Address   string
	Fallbacks []string
	// ConnectTo is dialled in place of Address's host and port.
	ConnectTo string
	Region    string
	// Namespace is for the lists that name none. No job or object follows it.
	Namespace string

	Token    string
	JWT      *JWT
	HTTPAuth string
	Headers  http.Header
	TLS      TLS

	ReadyTimeout time.Duration
}

// JWT is a login through one of Nomad's ACL auth methods.
type JWT struct {
	AuthMethod string
	LoginToken string
}

// token drops the line break that a token read from a file ends in.
func (c Config) token() string { return strings.TrimSpace(c.Token) }

func (c Config) validate() error {
	if !httpguts.ValidHeaderFieldValue(c.token()) {
		return errors.New("secret_id holds a line break or another control character; set it to the token's secret ID alone")
	}
	for name, values := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("%q cannot be the name of an HTTP header; use letters, digits and hyphens", name)
		}
		for _, value := range values {
			if !httpguts.ValidHeaderFieldValue(value) {
				return fmt.Errorf("the value of header %q holds a line break or another control character; remove it", name)
			}
		}
	}
	return nil
}

func (c Config) secrets() []string {
	_, password, _ := strings.Cut(c.HTTPAuth, ":")
	secrets := []string{c.token(), password}
	if c.JWT != nil {
		secrets = append(secrets, c.JWT.LoginToken)
	}
	for _, values := range c.Headers {
		secrets = append(secrets, values...)
	}
	return secrets
}

// withoutSecrets guards against a server or proxy that echoes a request's credentials, or its other secrets.
func (c Config) withoutSecrets(text string, others []string) string {
	for _, secret := range append(c.secrets(), others...) {
		// Anything shorter would match ordinary words.
		if len(secret) >= 6 {
			quoted, _ := json.Marshal(secret) // A string always encodes.
			text = strings.NewReplacer(secret, "(hidden)", string(quoted[1:len(quoted)-1]), "(hidden)").Replace(text)
		}
	}
	return text
}
