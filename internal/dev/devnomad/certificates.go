package devnomad

import (
	"context"
	"os/exec"
	"path/filepath"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

// CertifiedName is a name in the certificate that has no DNS record.
const CertifiedName = "nomad.cluster.invalid"

// Certificates are the paths of a CA, and of a certificate that serves both an agent and its clients.
type Certificates struct{ CA, Cert, Key string }

// NewCertificates has Nomad's CLI write them into dir. They are also valid for localhost and 127.0.0.1.
func NewCertificates(ctx context.Context, dir string) (*Certificates, error) {
	binary, err := tools.Nomad.Path(ctx)
	if err != nil {
		return nil, err
	}
	for _, args := range [][]string{{"tls", "ca", "create"}, {"tls", "cert", "create", "-server", "-additional-dnsname", CertifiedName}} {
		command := exec.CommandContext(ctx, binary, args...)
		command.Dir, command.Env = dir, tools.Environment()
		if _, err := tools.Run(command); err != nil {
			return nil, err
		}
	}
	return &Certificates{
		CA: filepath.Join(dir, "nomad-agent-ca.pem"), Cert: filepath.Join(dir, "global-server-nomad.pem"),
		Key: filepath.Join(dir, "global-server-nomad-key.pem"),
	}, nil
}
